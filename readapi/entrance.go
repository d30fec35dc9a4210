package readapi

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"linklog/internal/core/problem"
	"linklog/internal/core/site"
	"linklog/internal/core/visit"
	"linklog/internal/web/httpapi"
	"linklog/internal/web/listener"
	"linklog/internal/web/pages"
)

// An area is the part of the service that a request is for.
type area int

const (
	linkArea    area = iota // short links, and a domain's home and files
	serviceArea             // the API, the console, the probes and the report form
	closedArea              // the API, on a domain that has none
	unsureArea              // the API or the console, on a host that can't be looked up
)

// enter returns a request's area, and its path as the links of its domain see it: without
// the first slash, and on the default domain without the base URL's path. The usual visit needs no store for that.
func (l *lookup) enter(host, path string) (area, string) {
	rest, trimmed := l.Site.TrimPath(path)
	first := site.FirstSegment(rest)
	if site.Reserved(first) {
		if to := l.reservedArea(host, first); to != linkArea {
			return to, ""
		}
	}
	if trimmed {
		if domain, _ := l.domain(host); domain.Host == "" { // the search for the link meets an error again
			path = rest
		}
	}
	return linkArea, strings.TrimPrefix(path, "/")
}

// reservedArea is that of a path whose first segment is reserved. An outage never hides a node's metrics, which need a key here.
func (l *lookup) reservedArea(host, first string) area {
	if site.OnEveryDomain(first) || site.IsAddress(site.HostName(host)) {
		return serviceArea
	}
	switch domain, err := l.domain(host); {
	case err != nil && first != "metrics":
		return unsureArea
	case !domain.LinksOnly:
		return serviceArea
	case site.FreeOnLinksOnly(first):
		return linkArea
	}
	return closedArea
}

// divert answers a request that is not for the links. For one that is, it returns the path that [lookup.enter] gives.
func (r *Redirector) divert(ctx *fasthttp.RequestCtx) (path string, answered bool) {
	l := r.newLookup(ctx.Time(), true)
	to, path := l.enter(listener.HostOf(ctx), listener.PathOf(ctx))
	l.release()
	switch {
	case to == serviceArea, to == unsureArea && r.atLevel1(): // where no domain has links_only
		r.Service(ctx)
	case to == unsureArea:
		refuseUnsure(ctx)
		listener.Linger(ctx)
	case to == closedArea:
		show(ctx, pages.NotFound())
		listener.Linger(ctx) // nobody reads the body
	}
	return path, to != linkArea
}

var errUnsureHost = &problem.Error{
	Kind: problem.Unavailable, Code: "unavailable", RetryAfter: time.Second,
	Detail: "this host name can't be looked up just now, so nothing was done; try again shortly, or use the base URL's host",
}

// refuseUnsure answers a browser with a page, and a program as the API would.
func refuseUnsure(ctx *fasthttp.RequestCtx) {
	var request visit.Request
	if listener.ReadVisit(ctx, &request); strings.Contains(request.Header("Accept"), "text/html") {
		show(ctx, pages.Unavailable())
		return
	}
	p := httpapi.ProblemOf(errUnsureHost)
	body, _ := json.Marshal(p) // which never fails
	p.SetHeaders(ctx.Response.Header.Set)
	ctx.SetStatusCode(p.Status)
	ctx.SetBody(body)
}

// RefuseVisitors is [Redirector.Serve] for a node without the read role, which may have no States. A 404 would
// tell visitors and crawlers that the link is gone; a 503 has a load balancer try another node.
func (r *Redirector) RefuseVisitors(ctx *fasthttp.RequestCtx) {
	switch path, answered := r.divert(ctx); {
	case answered:
	case site.FirstSegment(path) == "":
		r.Service(ctx)
	default:
		ctx.Error("This node serves no short links. Send them to one that has the read role.\n", fasthttp.StatusServiceUnavailable)
	}
}
