package readapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/unicode/norm"

	"linklog/events"
	"linklog/internal/audit"
	"linklog/internal/core/access"
	"linklog/internal/core/problem"
	"linklog/internal/web/httpapi"
	"linklog/projections"
)

type feedRoutes struct {
	server *httpapi.Server
	feed   *auditFeed
	// streams has an element for each open stream.
	streams chan struct{}
}

// RegisterFeed adds GET /v1/events, for a log whose link views are in the store.
func RegisterFeed(server *httpapi.Server, log events.Log, links projections.Store[projections.LinkView]) {
	r := feedRoutes{server, newFeed(log, links), make(chan struct{}, maxStreams)}
	server.Route(http.MethodGet, "/v1/events", r.events)
}

func (r feedRoutes) events(c echo.Context, caller access.Caller) error {
	query, err := r.query(c)
	if err != nil {
		return err
	}
	if httpapi.Accepts(c, eventStream) {
		return r.stream(c, query)
	}
	page, err := r.feed.page(c.Request().Context(), caller, query)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, httpapi.NewFeedPage(forms(page.Events, r.server.Keys.Named), page.Cursor, page.More))
}

func (r feedRoutes) query(c echo.Context) (feedQuery, error) {
	filter, filterErr := r.filter(c)
	limit, limitErr := httpapi.Limit(c)
	// A cursor reaches no store, and with many partitions is longer than other parameters may be.
	query := feedQuery{Filter: filter, Limit: limit, Cursor: c.QueryParam("cursor")}
	switch c.QueryParam("order") {
	case "", "oldest":
	case "newest":
		query.Order = audit.NewestFirst
	default:
		return query, problem.InField("order", "use oldest or newest")
	}
	return query, cmp.Or(filterErr, limitErr)
}

func (r feedRoutes) filter(c echo.Context) (f audit.Filter, err error) {
	if f.Link.Domain, err = r.server.QueryDomain(c); err != nil {
		return f, err
	}
	for _, types := range c.QueryParams()["type"] {
		f.Types = append(f.Types, strings.FieldsFunc(types, func(r rune) bool { return r == ',' })...)
	}
	var errs [5]error
	f.Link.Key, errs[0] = httpapi.Query(c, "key")
	f.AccountID, errs[1] = httpapi.Query(c, "account_id")
	f.Actor, errs[2] = httpapi.Query(c, "actor")
	f.From, errs[3] = httpapi.QueryTime(c, "from")
	f.To, errs[4] = httpapi.QueryTime(c, "to")
	f.Link.Key = norm.NFC.String(f.Link.Key)
	return f, cmp.Or(errs[:]...)
}
