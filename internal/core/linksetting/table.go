package linksetting

import (
	"slices"
	"time"

	"linklog/events"
	"linklog/internal/core/input"
)

// All has a row for each field of [events.LinkSettings]. Errors, the names of
// what an edit changed and flags follow its order, so a new row goes last.
var All = []Setting{
	{
		Name:  "url",
		field: bind(func(s *events.LinkSettings) *string { return &s.URL }, input.NormalizeDestination, same),
		Flag:  Flag{Placeholder: "URL", Help: "A new destination."},
	},
	{
		Name: "title", Label: "Title",
		field: bind(func(s *events.LinkSettings) *string { return &s.Title }, checkTitle, same),
		Flag:  Flag{Placeholder: "TEXT", Help: "A title."},
	},
	{
		Name: "tags", Label: "Tags",
		field: bind(func(s *events.LinkSettings) *[]string { return &s.Tags }, NormalizeTags, slices.Equal),
		Flag:  Flag{Singular: "tag", Placeholder: "TAG", Help: "A tag. Repeat the flag, or separate several with commas."},
	},
	{
		Name: "starts_at", Label: "Starts",
		field: bind(func(s *events.LinkSettings) **time.Time { return &s.StartsAt }, input.NormalizeTime, sameTime),
		Flag: Flag{
			Placeholder: "TIME",
			Help:        "When the link begins to redirect: 2030-01-31T09:00:00+01:00, or a date for the start of that day in UTC.",
		},
	},
	{
		Name: "expires_at", Label: "Expires",
		field: bind(func(s *events.LinkSettings) **time.Time { return &s.ExpiresAt }, input.NormalizeTime, sameTime),
		Flag:  Flag{Placeholder: "TIME", Help: "When the link stops redirecting, in the same form."},
	},
	{
		Name:  "redirect_status",
		field: bind(func(s *events.LinkSettings) *int { return &s.RedirectStatus }, normalizeRedirectStatus, same),
		Flag:  Flag{Placeholder: "STATUS", Help: "301, 302, 307 or 308. A new link has 302."},
	},
	{
		Name:  "forward_query",
		field: bind(func(s *events.LinkSettings) *bool { return &s.ForwardQuery }, acceptAny, same),
		Flag:  Flag{Help: "Appends the visitor's query to the destination's."},
	},
	{
		Name: "rules", Label: "Rules",
		field: bindDecoded(func(s *events.LinkSettings) *[]events.Rule { return &s.Rules }, decodeRules, normalizeRules, sameRules),
		Flag: Flag{
			Placeholder: "JSON",
			Help:        `Destinations by visitor, of which the first that matches wins: [{"name": "ios", "when": {"systems": ["iOS"]}, "url": "…"}].`,
		},
	},
	{
		Name: "split", Label: "Split",
		field: bindDecoded(func(s *events.LinkSettings) *[]events.Variant { return &s.Split }, decodeSplit, normalizeSplit, slices.Equal),
		Flag:  Flag{Placeholder: "JSON", Help: `Destinations that share the visitors whom no rule matches: [{"name": "a", "url": "…", "weight": 1}, …].`},
	},
	{
		Name: "expired_url", Label: "After expiry",
		field: bind(func(s *events.LinkSettings) *string { return &s.ExpiredURL }, normalizeOptionalURL, same),
		Flag:  Flag{Placeholder: "URL", Help: "Where visitors go after the expiry or the last visit."},
	},
	{
		Name: "password_id", Internal: true,
		field: bind(func(s *events.LinkSettings) *string { return &s.PasswordID }, acceptAny, same),
	},
	{
		Name: "max_visits", Label: "Visit limit",
		field: bindDecoded(func(s *events.LinkSettings) *int { return &s.MaxVisits }, decodeMaxVisits, checkMaxVisits, same),
		Flag:  Flag{Placeholder: "N", Help: "How many visits the link admits in all, up to 10000, or 0 for no limit."},
	},
	{
		Name: "confirm_visit", Label: "Confirms visits",
		field: bind(func(s *events.LinkSettings) *bool { return &s.ConfirmVisit }, acceptAny, same),
		Flag:  Flag{Help: "Shows every visitor a button first, so that no mail scanner uses up a visit."},
	},
	{
		Name: "forward_path", Label: "Forwards paths",
		field: bind(func(s *events.LinkSettings) *bool { return &s.ForwardPath }, acceptAny, same),
		Flag:  Flag{Help: "Appends what follows the key to the destination's path, or puts it in place of {path}."},
	},
	{
		Name: "query_mode", Label: "Query mode",
		field: bind(func(s *events.LinkSettings) *string { return &s.QueryMode }, normalizeQueryMode, same),
		Flag:  Flag{Placeholder: "MODE", Help: "With --forward-query: append, or replace for a visitor's parameter to take the place of the destination's."},
	},
	{
		Name: "external_id", Label: "External id",
		field: bind(func(s *events.LinkSettings) *string { return &s.ExternalID }, checkExternalID, same),
		Flag:  Flag{Placeholder: "TEXT", Help: "The link's id in a system of your own."},
	},
	{
		Name: "metadata", Label: "Metadata",
		field: bindDecoded(func(s *events.LinkSettings) *events.Metadata { return &s.Metadata }, decodeMetadata, normalizeMetadata, slices.Equal),
		Flag:  Flag{Placeholder: "JSON", Help: `Up to 2 KiB of your own text: {"team": "ads"}.`},
	},
}
