package linksetting

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"linklog/events"
	"linklog/internal/core/input"
	"linklog/internal/core/problem"
)

// Limits on a link's settings. Lengths are in characters.
const (
	maxTitle = 512
	maxTag   = 100
	// MaxTags is how many a link may have.
	MaxTags = 32

	// MaxVisits is the highest visit limit.
	MaxVisits        = 10_000
	maxExternalID    = 255
	maxMetadataBytes = 2 << 10 // of its names and values together
)

// checkTogether applies the rules that span several settings.
func checkTogether(s events.LinkSettings) error {
	if s.StartsAt != nil && s.ExpiresAt != nil && !s.StartsAt.Before(*s.ExpiresAt) {
		return problem.InField("expires_at", "it must be after starts_at")
	}
	return checkRoutes(s)
}

func checkTitle(name, title string) (string, error) {
	return title, input.CheckText(name, title, maxTitle)
}

// NormalizeTags trims tags and drops repeats.
func NormalizeTags(name string, given []string) ([]string, error) {
	var tags []string
	for _, tag := range given {
		tag = norm.NFC.String(strings.TrimSpace(tag))
		if err := input.CheckName(name, tag, maxTag); err != nil {
			return nil, err
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > MaxTags {
			return nil, problem.InField(name, "a link has at most %d", MaxTags)
		}
	}
	return tags, nil
}

func normalizeRedirectStatus(name string, status int) (int, error) {
	status = cmp.Or(status, http.StatusFound)
	if !slices.Contains([]int{301, 302, 307, 308}, status) {
		return 0, problem.InField(name, "use 301, 302, 307 or 308")
	}
	return status, nil
}

func normalizeOptionalURL(name, url string) (string, error) {
	if url == "" {
		return "", nil
	}
	return input.NormalizeDestination(name, url)
}

var errMaxVisits = problem.InField("max_visits", "give a number from 1 to %d, or null for no limit", MaxVisits)

// decodeMaxVisits refuses 0, which may be meant to admit nobody.
func decodeMaxVisits(name string, text []byte) (int, error) {
	limit, err := decodeValue[*int](name, text)
	switch {
	case err != nil || limit == nil:
		return 0, err
	case *limit == 0:
		return 0, errMaxVisits
	}
	return *limit, nil
}

func checkMaxVisits(_ string, limit int) (int, error) {
	if limit < 0 || limit > MaxVisits {
		return 0, errMaxVisits
	}
	return limit, nil
}

// AppendQuery is what callers call the query mode that is stored as none.
const AppendQuery = "append"

func normalizeQueryMode(name, mode string) (string, error) {
	switch mode {
	case "", AppendQuery:
		return "", nil
	case events.ReplaceQuery:
		return mode, nil
	}
	return "", problem.InField(name, "use %s or %s", AppendQuery, events.ReplaceQuery)
}

func checkExternalID(name, id string) (string, error) {
	return id, input.CheckLine(name, id, maxExternalID)
}

func decodeMetadata(name string, text []byte) (events.Metadata, error) {
	metadata, err := decodeValue[events.Metadata](name, text)
	if err != nil {
		return nil, problem.InField(name, `it must be an object whose values are text, such as {"team": "ads"}`)
	}
	return metadata, nil
}

func normalizeMetadata(name string, given events.Metadata) (events.Metadata, error) {
	if len(given) == 0 {
		return nil, nil
	}
	size, pairs := 0, slices.SortedFunc(slices.Values(given), func(a, b events.Pair) int { return cmp.Compare(a.Name, b.Name) })
	for i, pair := range pairs {
		if size += len(pair.Name) + len(pair.Value); size > maxMetadataBytes {
			return nil, problem.InField(name, "its names and values have more than %d bytes; send less", maxMetadataBytes)
		}
		if err := cmp.Or(input.CheckName("its name", pair.Name, size), input.CheckText("its value", pair.Value, size)); err != nil {
			return nil, problem.InField(name, "%.60q: %v", pair.Name, err)
		}
		if i > 0 && pairs[i-1].Name == pair.Name {
			return nil, problem.InField(name, "it has %.60q twice", pair.Name)
		}
	}
	return pairs, nil
}

// sameRules compares by JSON, in which a list of nothing is none, and stored times have one spelling.
func sameRules(a, b []events.Rule) bool {
	if len(a) == 0 || len(a) != len(b) {
		return len(a) == len(b)
	}
	textA, errA := json.Marshal(a)
	textB, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(textA, textB)
}

func acceptAny[T any](_ string, value T) (T, error) { return value, nil }

func same[T comparable](a, b T) bool { return a == b }

func sameTime(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }
