package readapi

import (
	"context"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"linklog/events"
	"linklog/internal/core/access"
	"linklog/internal/core/routing"
	"linklog/internal/core/site"
	"linklog/internal/core/visit"
	"linklog/internal/statecache"
	"linklog/internal/web/listener"
	"linklog/internal/web/pages"
)

// A ClickRecorder takes note of a redirect. It must not wait, and must not keep ctx.
type ClickRecorder interface {
	Record(ctx *fasthttp.RequestCtx, stream events.StreamID, accountID string)
}

// A StateCache is the part of a node's cache that [Redirector.States] doesn't show.
type StateCache interface {
	// Peek returns a state that is in memory, which may lie in the buffer. It never waits.
	Peek(events.StreamID, time.Time, *statecache.Buffer) (*events.State, bool)
	// Reread returns a link with the fields that no redirect needs.
	Reread(events.StreamID, time.Time) (*events.State, error)
}

// A Redirector answers visitors. For a cached link it allocates nothing and touches no store.
// Its hooks are optional. None may wait, or keep anything of its arguments.
type Redirector struct {
	Site   site.Site
	States access.States
	Cache  StateCache
	// Level, if set, gives the instance's format level. A GET or a HEAD asks it only while the stores are unavailable.
	Level func(context.Context) (events.Level, error)
	// Service answers the reserved paths, and "/" on a domain that has no home of its own.
	Service fasthttp.RequestHandler

	// Gatekeeper is needed for guarded links, which get 503 without one. It is the only part that waits for the log.
	Gatekeeper Gatekeeper
	// Screen sees each destination that a forwarded path, or a replaced parameter, has changed.
	Screen Screen
	// Locate tells rules where a request comes from. Without it, they know only the connection's address.
	Locate func(*visit.Request) visit.Origin

	// Clicked sees each redirect of a link. The route names the rule or variant that was followed, and is empty for the link's own URL.
	Clicked func(r *visit.Request, stream events.StreamID, accountID, route string)
	// Answered sees each answer to a visitor.
	Answered func(r *visit.Request, status int)
	// CDNLifetime says how long a CDN may keep this answer of an active link. Under a second is not at all.
	CDNLifetime func(*visit.Request, *events.State) time.Duration

	// Clicks, Visited and SharedLifetime are those three hooks on fasthttp's request. Only [Redirector.Serve] calls them.
	Clicks         ClickRecorder
	Visited        func(*fasthttp.RequestCtx)
	SharedLifetime func(*fasthttp.RequestCtx, *events.State) time.Duration
}

// Shortcut answers a visit that [Redirector.Serve] would redirect from memory, and leaves any other alone. It needs a Cache.
func (r *Redirector) Shortcut(request *visit.Request, answer *visit.Redirect) bool {
	l := r.newLookup(request.Time, false)
	defer l.release()
	to, path := l.enter(request.Host, request.Path)
	if to != linkArea || path == "" || path == robotsPath {
		return false
	}
	_, match, err := l.find(request.Host, path)
	if err != nil || match.State == nil || match.State.Link.Guarded() {
		return false
	}
	if !l.learn(request, match, agents.Remembered) {
		return false
	}
	outcome, _ := r.Screen.resolve(match.State.Link, &l.facts) // an error comes with another outcome
	if outcome.Kind != routing.Redirect {
		return false
	}
	r.follow(request, match.State, outcome, answer)
	if r.Answered != nil {
		r.Answered(request, answer.Status)
	}
	return true
}

// Serve is a [fasthttp.RequestHandler].
func (r *Redirector) Serve(ctx *fasthttp.RequestCtx) {
	path, answered := r.divert(ctx)
	if answered {
		return
	}
	if ctx.Request.Header.ContentLength() > 0 || ctx.Request.Header.ContentLength() == chunked {
		listener.Linger(ctx) // the body may stay unread, so no other request can follow it
	}
	switch {
	case !isRead(ctx) && (path == "" || path == robotsPath || r.atLevel1()):
		refuseMethod(ctx, "Short links answer GET and HEAD only.", readMethods)
	case path == robotsPath:
		ctx.SuccessString("text/plain; charset=utf-8", robots)
	default:
		l := r.newLookup(ctx.Time(), true)
		defer l.release()
		listener.ReadVisit(ctx, &l.request)
		r.visit(ctx, l, path)
		if r.Answered != nil {
			r.Answered(&l.request, ctx.Response.StatusCode())
		}
		if r.Visited != nil {
			r.Visited(ctx)
		}
	}
}

// atLevel1 reports whether the instance is known to be at format level 1, where visitors are answered as the first release does.
func (r *Redirector) atLevel1() bool {
	if r.Level == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	level, err := r.Level(ctx)
	return err == nil && level == events.Level1
}

func isRead(ctx *fasthttp.RequestCtx) bool { return ctx.IsGet() || ctx.IsHead() }

// chunked is fasthttp's content length for a body of unknown size.
const chunked = -1

const (
	robotsPath = "robots.txt"
	// robots keeps crawlers out of the service's own pages only: the fetchers of
	// social previews obey it too, and must be able to follow a link.
	robots = "User-agent: *\nDisallow: /app/\nDisallow: /report/\nDisallow: /v1/\n"
)

func (r *Redirector) visit(ctx *fasthttp.RequestCtx, l *lookup, path string) {
	domain, match, err := l.find(l.request.Host, path)
	if match.Preview && r.Cache != nil && match.State.Link.Status(ctx.Time()) == events.Active {
		match.State, err = r.Cache.Reread(match.State.Stream, ctx.Time()) // for the title
	}
	switch {
	case err != nil:
		show(ctx, pages.Unavailable())
	case match.State != nil && match.State.Link != nil:
		l.answer(ctx, domain, match)
	case isRead(ctx):
		l.noLink(ctx, domain, path)
	default:
		refuseAllButReads(ctx)
	}
}

// follow redirects to a destination of an active link, and counts the click.
func (r *Redirector) follow(request *visit.Request, state *events.State, outcome routing.Outcome, answer *visit.Redirect) {
	setRedirect(answer, outcome)
	if r.CDNLifetime != nil && outcome.Cacheable {
		share(answer, r.CDNLifetime(request, state))
	}
	if r.Clicked != nil {
		r.Clicked(request, state.Stream, state.Link.AccountID, outcome.Route)
	}
}

// sendTo redirects to one of a domain's own pages.
func sendTo(ctx *fasthttp.RequestCtx, url string) {
	var answer visit.Redirect
	setRedirect(&answer, routing.Outcome{Status: fasthttp.StatusFound, URL: url})
	listener.WriteRedirect(ctx, &answer)
}

const (
	brieflySeconds = 90
	neverCache     = "private, no-store"
)

// A browser would keep a permanent redirect for ever, out of a suspension's reach.
var cacheBriefly = "private, max-age=" + strconv.Itoa(brieflySeconds)

func setRedirect(answer *visit.Redirect, outcome routing.Outcome) {
	caching := neverCache
	if outcome.Cacheable && permanent(outcome.Status) {
		caching = cacheBriefly
	}
	answer.Status = outcome.Status
	answer.Location, answer.CacheControl = append(answer.Location[:0], outcome.URL...), append(answer.CacheControl[:0], caching...)
}

func permanent(status int) bool {
	return status == fasthttp.StatusMovedPermanently || status == fasthttp.StatusPermanentRedirect
}

// share lets shared caches keep a redirect. Browsers keep it no longer than they would have.
func share(answer *visit.Redirect, lifetime time.Duration) {
	shared, private := int64(lifetime/time.Second), int64(0)
	if shared < 1 {
		return
	}
	if permanent(answer.Status) {
		private = min(shared, brieflySeconds)
	}
	value := strconv.AppendInt(append(answer.CacheControl[:0], "public, max-age="...), private, 10)
	answer.CacheControl = strconv.AppendInt(append(value, ", s-maxage="...), shared, 10)
}

func show(ctx *fasthttp.RequestCtx, page pages.Page) {
	ctx.SetStatusCode(page.Status)
	page.SetHeaders(ctx.Response.Header.Set)
	ctx.Response.SetBodyRaw(page.Body)
}
