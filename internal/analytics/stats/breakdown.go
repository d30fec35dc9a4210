package stats

import (
	"cmp"
	"encoding/json"
	"slices"

	"linklog/projections"
)

// A Share is one row of a breakdown.
type Share struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
}

// The rows of a breakdown for what can't be told, and for all that has no row of its own.
const (
	Unknown = "unknown"
	Other   = "other"
)

const maxShares = 50

// Shares returns the rows of one of [projections.Breakdowns].
func (r *Report) Shares(b projections.Breakdown) []Share {
	if b.Dimension < projections.Dimensions {
		return *r.field(b.Dimension)
	}
	return r.later[b.Field]
}

func (r *Report) setShares(b projections.Breakdown, shares []Share) {
	if b.Dimension < projections.Dimensions {
		*r.field(b.Dimension) = shares
		return
	}
	if r.later == nil {
		r.later = map[string][]Share{}
	}
	r.later[b.Field] = shares
}

// field is for the first breakdowns, which have fields of their own.
func (r *Report) field(d projections.Dimension) *[]Share {
	return [projections.Dimensions]*[]Share{&r.Countries, &r.Referrers, &r.Browsers, &r.Systems, &r.Devices}[d]
}

// reportFields is a [Report] without its JSON methods.
type reportFields Report

// MarshalJSON puts the later breakdowns into the same object as the fields.
func (r Report) MarshalJSON() ([]byte, error) {
	fields, err := json.Marshal(reportFields(r))
	if err != nil || len(r.later) == 0 {
		return fields, err
	}
	later, _ := json.Marshal(r.later) // strings and integers always marshal
	return slices.Concat(fields[:len(fields)-1], []byte(","), later[1:]), nil
}

// UnmarshalJSON reads what [Report.MarshalJSON] writes.
func (r *Report) UnmarshalJSON(data []byte) error {
	return r.unmarshal(data, projections.Breakdowns()[projections.Dimensions:])
}

func (r *Report) unmarshal(data []byte, later []projections.Breakdown) error {
	var members map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(data, (*reportFields)(r)), json.Unmarshal(data, &members)); err != nil {
		return err
	}
	for _, b := range later {
		if member, found := members[b.Field]; found { // an older server lacks it
			var shares []Share
			if err := json.Unmarshal(member, &shares); err != nil {
				return err
			}
			r.setShares(b, shares)
		}
	}
	return nil
}

// breakdownOf ranks the shares, and makes them add up to the total.
func breakdownOf(shares []projections.ClickShare, total int64, nameless string) []Share {
	rows := make([]Share, 0, len(shares)+1)
	var unknown int64
	for _, share := range shares {
		switch share.Name {
		case "", nameless: // a host may be called anything
			unknown += share.Clicks
		case Other:
		default:
			rows = append(rows, Share(share))
		}
	}
	slices.SortFunc(rows, byClicks)
	if rows = rows[:min(len(rows), maxShares)]; unknown > 0 {
		rows = append(rows, Share{nameless, unknown})
		slices.SortFunc(rows, byClicks)
	}
	for _, row := range rows {
		total -= row.Clicks
	}
	if total > 0 {
		rows = append(rows, Share{Other, total})
	}
	return rows
}

func byClicks(a, b Share) int {
	return projections.ClickShare(a).Compare(projections.ClickShare(b))
}
