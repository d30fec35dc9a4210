package projections

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"linklog/events"
	"linklog/internal/core/destination"
)

// A Term stands for one fact about a link, such as a tag. It is a part of the
// fact's SHA-256, so nobody can choose a tag or a URL that passes for another.
//
// Terms and [SearchRow.Text] are stored. A change in how they are made needs a replay.
type Term int64

// A fact is a kind and a value.
type fact struct{ kind, value string }

// The facts that take no value. Common cases are the lack of one, so that most links have few terms.
var (
	isDeleted     = fact{kind: "deleted"}
	isSuspended   = fact{kind: "suspended"}
	hasStart      = fact{kind: "starts"}
	hasExpiry     = fact{kind: "expires"}
	hasVisitLimit = fact{kind: "visits"}
	onOtherDomain = fact{kind: "domain"}
)

func underHost(host string) fact  { return fact{"host", strings.TrimSuffix(host, ".")} }
func tagged(tag string) fact      { return fact{"tag", tag} }
func knownAs(id string) fact      { return fact{"external id", id} }
func onDomain(domain string) fact { return fact{"domain", domain} }

// within returns the fact's term among one account's links, or among all links for "".
func (f fact) within(accountID string) Term {
	sum := sha256.Sum256([]byte(accountID + "\x00" + f.kind + "\x00" + f.value))
	return Term(binary.BigEndian.Uint64(sum[:]))
}

// URLTerm is the term of the links that lead to a URL. Each row has one for each of its destinations, and few rows share it.
func URLTerm(url string) Term { return fact{"url", url}.within("") }

// NewSearchRow indexes the state of a link.
func NewSearchRow(state events.State) SearchRow {
	link := state.Link
	var terms []Term
	lines := []string{fold(link.Key), fold(link.Title)} // a search is one line, so no match spans two
	for _, url := range link.URLs() {
		target, err := destination.ParseAny(url) // one that does not parse is still found by its text
		terms, lines = append(terms, URLTerm(url)), appendURLText(lines, url, target.Host)
		if err == nil && link.ForwardPath && target.URL != url {
			terms = append(terms, URLTerm(target.URL)) // as a filter spells one with a placeholder
		}
		for _, host := range hostAndParents(target.Host) {
			terms = append(terms, underHost(host).within(""))
		}
	}
	for _, f := range facets(link) {
		terms = append(terms, f.within(""), f.within(link.AccountID))
	}
	slices.Sort(terms)
	return SearchRow{
		State: state, Terms: slices.Compact(terms), Text: strings.Join(lines, "\n"),
		Starts: microsOr(link.StartsAt, math.MinInt64), Expires: microsOr(link.ExpiresAt, math.MaxInt64),
	}
}

// facets are the facts that many accounts share. Each gets a second term within
// the link's account, whose list so never has to pass over the others' links.
func facets(link *events.Link) (facts []fact) {
	for _, tag := range link.Tags {
		facts = append(facts, tagged(tag))
	}
	if link.ExternalID != "" {
		facts = append(facts, knownAs(link.ExternalID))
	}
	if link.Domain != "" {
		facts = append(facts, onOtherDomain, onDomain(link.Domain))
	}
	switch link.Status(time.Time{}) { // these two hold at any time
	case events.Deleted:
		return append(facts, isDeleted)
	case events.Suspended:
		return append(facts, isSuspended)
	}
	if link.StartsAt != nil {
		facts = append(facts, hasStart)
	}
	if link.ExpiresAt != nil {
		facts = append(facts, hasExpiry)
	}
	if link.MaxVisits > 0 {
		facts = append(facts, hasVisitLimit)
	}
	return facts
}

// hostAndParents leaves out parents that are too long to be a name in the DNS.
func hostAndParents(host string) []string {
	hosts := []string{host}
	if _, err := netip.ParseAddr(host); err == nil {
		return hosts
	}
	for name := strings.TrimSuffix(host, "."); ; {
		if _, name, _ = strings.Cut(name, "."); name == "" {
			return hosts
		}
		if len(name) <= destination.MaxHostBytes {
			hosts = append(hosts, name)
		}
	}
}

// AnyStatus lets every link pass a [LinkFilter], the deleted ones too.
const AnyStatus events.Status = "all"

// A LinkFilter chooses links. A field that is zero lets all pass, except that
// deleted links pass only when Status asks for them. Values are spelled as links store them.
type LinkFilter struct {
	AccountID string
	// Text is a part of the key, the title or the destination, in any case.
	Text   string
	Tag    string
	Status events.Status
	URL    string
	// Host is the destination's, or one of its parent domains.
	Host string
	// Domain is the link's own, where "" is the default one.
	Domain     *string
	ExternalID string
}

// Query returns the filter as it stands at a moment.
func (f LinkFilter) Query(now time.Time) SearchQuery {
	q := SearchQuery{AccountID: f.AccountID, Text: fold(f.Text), URLNamed: true}
	if f.URL != "" {
		q.URL = URLTerm(f.URL)
		q.With = append(q.With, q.URL)
	}
	if f.ExternalID != "" {
		q.require(knownAs(f.ExternalID))
	}
	if f.Host != "" {
		q.With = append(q.With, underHost(f.Host).within(""))
	}
	q.requireStatus(f.Status, now.UnixMicro())
	if f.Tag != "" {
		q.require(tagged(f.Tag))
	}
	switch {
	case f.Domain == nil:
	case *f.Domain == "":
		q.exclude(onOtherDomain)
	default:
		q.require(onDomain(*f.Domain))
	}
	return q
}

// requireStatus is [events.Link.Status] turned inside out.
func (q *SearchQuery) requireStatus(status events.Status, now int64) {
	past, future := &Span{math.MinInt64, now}, &Span{now + 1, math.MaxInt64}
	switch status {
	case AnyStatus:
	case events.Deleted:
		q.require(isDeleted)
	case events.Suspended:
		q.require(isSuspended)
	case events.Expired:
		q.require(hasExpiry)
		q.Expires = past
	case events.Scheduled:
		q.require(hasStart)
		q.Starts, q.Expires = future, future
	case events.Active:
		q.exclude(isDeleted)
		q.exclude(isSuspended)
		q.Starts, q.Expires = past, future
	default:
		q.exclude(isDeleted)
	}
}

// RequireVisitLimit narrows the query to the links that have one, and are neither deleted nor suspended.
func (q *SearchQuery) RequireVisitLimit() { q.require(hasVisitLimit) }

func (q *SearchQuery) require(facet fact) { q.With = append(q.With, facet.within(q.AccountID)) }
func (q *SearchQuery) exclude(facet fact) { q.Without = append(q.Without, facet.within(q.AccountID)) }
