package readapi

import (
	"net/http"

	"github.com/valyala/fasthttp"

	"linklog/events"
	"linklog/internal/core/routing"
	"linklog/internal/core/site"
	"linklog/internal/core/useragent"
	"linklog/internal/core/visit"
	"linklog/internal/web/listener"
	"linklog/internal/web/pages"
)

// A Screen reports whether a blocklist has a URL, by a finding that is not overruled. It must not wait.
type Screen func(url string, overruled []events.Finding) (blocked bool, err error)

// resolve is [routing.Resolve], with what was forwarded held against the blocklists. A nil screen blocks nothing.
func (s Screen) resolve(link *events.Link, facts *routing.Visit) (routing.Outcome, error) {
	outcome := routing.Resolve(link, facts)
	if !outcome.Unscreened || s == nil {
		return outcome, nil
	}
	if blocked, err := s(outcome.URL, link.Overruled); blocked || err != nil {
		return routing.Outcome{Kind: routing.Blocked, Status: http.StatusForbidden, Route: outcome.Route}, err
	}
	return outcome, nil
}

// agents costs no memory until a link needs a visitor's profile.
var agents useragent.Classifier

// maxUserAgent is as much as a click keeps, so that rules and statistics judge alike.
const maxUserAgent = 512

// learn gathers those facts of a request that the link needs.
// It reports false if the link needs the visitor's profile, and profileOf has none.
func (l *lookup) learn(request *visit.Request, match site.Match, profileOf func(userAgent string) *useragent.Profile) bool {
	l.facts = routing.Visit{Time: request.Time, Method: request.Method, Path: match.Rest, Query: request.Query, Preview: match.Preview}
	link := match.State.Link
	if !link.Varies() && !link.Guarded() {
		return true
	}
	origin := visit.Origin{Address: request.Peer.Addr()}
	if l.Locate != nil {
		origin = l.Locate(request)
	}
	agent := request.Header("User-Agent")
	l.facts.Visitor = routing.Visitor{
		UserAgent: agent[:min(len(agent), maxUserAgent)], Address: origin.Address, Country: origin.Country, Prefetch: origin.Prefetch,
		Language: routing.PreferredLanguage(request.Header("Accept-Language")), Referrer: useragent.ReferrerHost(request.Header("Referer")),
	}
	if routing.NeedsProfile(link) {
		profile := profileOf(l.facts.UserAgent)
		if profile == nil {
			return false
		}
		l.facts.Profile = *profile
	}
	return true
}

// answer sends what a visit to a link gets.
func (l *lookup) answer(ctx *fasthttp.RequestCtx, domain *events.Domain, match site.Match) {
	link := match.State.Link
	if link.Guarded() {
		l.answerGuarded(ctx, domain, match)
		return
	}
	ownForm := l.readStaleForm(ctx)
	l.learn(&l.request, match, agents.Profile)
	l.facts.OwnForm = ownForm
	if outcome, err := l.Screen.resolve(link, &l.facts); err != nil {
		show(ctx, pages.Unavailable())
	} else {
		l.send(ctx, domain, match.State, outcome)
	}
}

func (l *lookup) send(ctx *fasthttp.RequestCtx, domain *events.Domain, state *events.State, outcome routing.Outcome) {
	switch outcome.Kind {
	case routing.Redirect:
		l.follow(&l.request, state, outcome, &l.redirect)
		if l.SharedLifetime != nil && outcome.Cacheable {
			share(&l.redirect, l.SharedLifetime(ctx, state))
		}
		listener.WriteRedirect(ctx, &l.redirect)
		if l.Clicks != nil {
			l.Clicks.Record(ctx, state.Stream, state.Link.AccountID)
		}
	case routing.ExpiredRedirect:
		setRedirect(&l.redirect, outcome)
		listener.WriteRedirect(ctx, &l.redirect)
	case routing.Scheduled:
		l.notFound(ctx, domain)
	case routing.MethodNotAllowed:
		if state.Link.Guarded() && !l.facts.Preview {
			refuseMethod(ctx, "This short link answers GET, HEAD and POST only.", readMethods+", POST")
		} else {
			refuseAllButReads(ctx)
		}
	default:
		show(ctx, l.page(state.Link, outcome))
	}
}

func (l *lookup) page(link *events.Link, outcome routing.Outcome) pages.Page {
	switch outcome.Kind {
	case routing.Preview:
		return pages.Preview(l.Site, link, outcome.URL)
	case routing.AskPassword:
		return pages.Password(outcome.Status, l.facts.Referrer)
	case routing.AskConfirmation:
		return pages.Confirmation(link, l.facts.Referrer)
	case routing.Suspended:
		return pages.Suspended(link.Suspension)
	case routing.BadPath:
		return pages.BadPath()
	case routing.Blocked:
		return pages.Blocked()
	}
	if status := link.Status(l.facts.Time); status != events.Active {
		return pages.Gone(status)
	}
	return pages.UsedUp()
}

const readMethods = "GET, HEAD"

func refuseAllButReads(ctx *fasthttp.RequestCtx) {
	refuseMethod(ctx, "Short links answer GET and HEAD only, unless they redirect with 307 or 308.", readMethods)
}

func refuseMethod(ctx *fasthttp.RequestCtx, message, allowed string) {
	ctx.Error(message+"\n", fasthttp.StatusMethodNotAllowed)
	ctx.Response.Header.Set(fasthttp.HeaderAllow, allowed)
}
