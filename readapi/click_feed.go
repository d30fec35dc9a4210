package readapi

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/unicode/norm"

	"linklog/events"
	"linklog/internal/analytics/clickfeed"
	"linklog/internal/analytics/stats"
	"linklog/internal/audit"
	"linklog/internal/core/access"
	"linklog/internal/web/httpapi"
)

const (
	// maxClickPage is larger than that of other lists, since clicks come by the million.
	maxClickPage = 5000
	// clickMemory is for a click with the longest user agent and referrer, as it is read and as it is written.
	clickMemory = 4 << 10
	// clickOrder stands where a cursor of the event feed has its order, so that neither passes for the other.
	clickOrder audit.Order = 'c'
)

type clickFeedRoutes struct {
	server  *httpapi.Server
	queries Queries
	feed    clickfeed.Feed
}

// RegisterClickFeed adds GET /v1/clicks.
func RegisterClickFeed(server *httpapi.Server, queries Queries, feed clickfeed.Feed) {
	server.Route(http.MethodGet, "/v1/clicks", clickFeedRoutes{server, queries, feed}.page)
}

func (r clickFeedRoutes) page(c echo.Context, caller access.Caller) error {
	query, err := r.query(c, caller)
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	var page clickfeed.Page
	if err := httpapi.InScanTurn(ctx, func() (err error) {
		if err = httpapi.Reserve(ctx, 2*logBatchMemory+int64(query.Limit)*clickMemory); err == nil {
			page, err = r.feed.Page(ctx, query)
		}
		return err
	}); err != nil {
		return err
	}
	cursor := feedCursor{clickOrder, page.Next}.String()
	return c.JSON(http.StatusOK, httpapi.ClickPage[clickfeed.Click]{FeedPage: httpapi.NewFeedPage(page.Clicks, cursor, page.More), Gap: page.Gap})
}

func (r clickFeedRoutes) query(c echo.Context, caller access.Caller) (q clickfeed.Query, _ error) {
	var errs [5]error
	q.AccountID, errs[0] = r.account(c, caller)
	q.Link, errs[1] = r.link(c, caller)
	q.Window, errs[2] = stats.QueryOf(c.QueryParams()).Window()
	q.Limit, errs[3] = httpapi.LimitUpTo(c, maxClickPage)
	if text := c.QueryParam("cursor"); text != "" {
		var cursor feedCursor
		cursor, errs[4] = parseFeedCursor(text, clickOrder, r.feed.Log.Identity().Partitions)
		q.After = cursor.at
	}
	return q, cmp.Or(errs[:]...)
}

// account refuses one that doesn't exist, as link does, since an empty feed would pass for an answer.
func (r clickFeedRoutes) account(c echo.Context, caller access.Caller) (string, error) {
	return statsRoutes{queries: r.queries}.scope(c, caller)
}

func (r clickFeedRoutes) link(c echo.Context, caller access.Caller) (id events.LinkID, err error) {
	if id.Domain, err = r.server.QueryDomain(c); err != nil {
		return id, err
	}
	switch id.Key, err = httpapi.Query(c, "key"); {
	case err == nil && id.Key != "":
		id.Key = norm.NFC.String(id.Key)
		_, err = r.queries.link(c.Request().Context(), caller, id)
	case err == nil:
		err = audit.Filter{Link: id}.Check()
	}
	return id, err
}
