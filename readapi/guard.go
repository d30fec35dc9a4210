package readapi

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"linklog/events"
	"linklog/internal/core/access"
	"linklog/internal/core/problem"
	"linklog/internal/core/routing"
	"linklog/internal/core/site"
	"linklog/internal/core/useragent"
	"linklog/internal/core/visit"
	"linklog/internal/web/listener"
	"linklog/internal/web/pages"
)

// A Gatekeeper lets visitors through to guarded links. Both methods may wait for a store, and bound that themselves.
type Gatekeeper interface {
	// CheckPassword reports whether a password is the link's. After too many wrong ones, its error is a problem of kind RateLimited.
	CheckPassword(ctx context.Context, link *events.Link, password string, from netip.Addr) (right bool, err error)
	// AdmitVisit uses up one of the link's visits, or reports that none is left. After an error one may have been used.
	AdmitVisit(ctx context.Context, link *events.Link) (admitted bool, err error)
}

// maxForm has room for the longest password, with every byte escaped.
const maxForm = 4 << 10

var errNoGatekeeper = errors.New("the redirector has no gatekeeper")

func (l *lookup) answerGuarded(ctx *fasthttp.RequestCtx, domain *events.Domain, match site.Match) {
	form, err := l.readForm(ctx)
	if err != nil {
		show(ctx, pages.BadForm())
		return
	}
	l.learn(&l.request, match, agents.Profile)
	switch outcome, err := l.pass(match.State.Link, form.Get(pages.PasswordField)); {
	case problem.Is(err, problem.RateLimited):
		show(ctx, pages.Password(http.StatusTooManyRequests, l.facts.Referrer))
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(problem.Outage(err).RetryAfter.Seconds()))))
	case err != nil:
		show(ctx, pages.Unavailable())
	default:
		l.send(ctx, domain, match.State, outcome)
	}
}

// readStaleForm reports whether a request for a link without a guard comes from the form that it showed while it had one.
// It waits for no body that can't be that form.
func (l *lookup) readStaleForm(ctx *fasthttp.RequestCtx) bool {
	header := &ctx.Request.Header
	if !ctx.IsPost() || header.ContentLength() > maxForm || !bytes.HasPrefix(header.ContentType(), []byte("application/x-www-form-urlencoded")) {
		return false
	}
	form, _ := l.readForm(ctx) // what can't be read is meant for the destination
	return form.Has(pages.ReferrerField)
}

// readForm returns that of a POST. It also gives the request the referrer that the form's page had, for rules and the click.
func (l *lookup) readForm(ctx *fasthttp.RequestCtx) (url.Values, error) {
	if !ctx.IsPost() {
		return nil, nil
	}
	form, err := listener.ReadForm(ctx, maxForm)
	if form.Has(pages.ReferrerField) {
		referrer := "https://" + form.Get(pages.ReferrerField) + "/"
		if useragent.ReferrerHost(referrer) == "" {
			referrer = ""
		}
		l.request.Headers = append(l.request.Headers, visit.Header{Name: "Referer", Value: referrer})
	}
	return form, err
}

// pass takes a visit through a link's guards. A visit is used last, and only for a redirect.
func (l *lookup) pass(link *events.Link, password string) (outcome routing.Outcome, err error) {
	if l.Gatekeeper == nil {
		return outcome, errNoGatekeeper
	}
	if l.facts.UsedUp, err = isUsedUp(l.States, link, l.now); err != nil {
		return outcome, err
	}
	outcome, err = l.Screen.resolve(link, &l.facts)
	if outcome.Kind == routing.AskPassword && l.facts.Method == http.MethodPost {
		if l.facts.Unlocked, err = l.Gatekeeper.CheckPassword(context.Background(), link, password, l.facts.Address); !l.facts.Unlocked {
			outcome.Status = http.StatusForbidden
			return outcome, err
		}
		outcome, err = l.Screen.resolve(link, &l.facts)
	}
	if outcome.Kind != routing.Redirect || link.MaxVisits == 0 {
		return outcome, err
	}
	admitted, err := l.Gatekeeper.AdmitVisit(context.Background(), link)
	l.facts.UsedUp = !admitted
	return routing.Resolve(link, &l.facts), err
}

// isUsedUp goes by the cache. That may lag, but a count only grows, and [Gatekeeper.AdmitVisit] has the last word.
func isUsedUp(states access.States, link *events.Link, now time.Time) (bool, error) {
	if link.MaxVisits == 0 || link.Status(now) != events.Active {
		return false, nil
	}
	left, err := access.VisitsLeft(states, link, now)
	return err == nil && left == 0, err
}
