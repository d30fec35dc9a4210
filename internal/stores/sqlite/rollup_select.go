package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"linklog/events"
	"linklog/projections"
)

func jsonList(links []events.StreamID) string {
	list, _ := json.Marshal(links) // strings always marshal
	return string(list)
}

// LinksExtent implements [projections.ClickSelector].
func (v rollupView) LinksExtent(ctx context.Context, links []events.StreamID) (projections.Period, error) {
	var first, last int64
	err := v.read(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRow(v.sql(`SELECT
			coalesce(min((SELECT min(start) FROM rollups_{g} WHERE subject = value AND grain = ?2)), ?3),
			coalesce(max((SELECT max(start) FROM rollups_{g} WHERE subject = value AND grain = ?2)), -1) FROM json_each(?1)`),
			jsonList(links), int64(projections.Quarter), anyTime.latest).Scan(&first, &last)
		if err != nil {
			return err
		}
		return v.newFactSearch(tx, anyTime).inRunsOf(links, func(_ events.StreamID, f *projections.ClickFact) {
			first, last = min(first, f.Quarter), max(last, f.Quarter)
		})
	})
	from, to := time.Unix(first, 0).UTC(), time.Unix(last+int64(projections.Quarter), 0).UTC()
	if last < first {
		from, to = time.Unix(0, 0).UTC(), time.Unix(0, 0).UTC()
	}
	return projections.Period{Grain: projections.Quarter, From: from, To: to}, err
}

// LinksSummary implements [projections.ClickSelector].
func (v rollupView) LinksSummary(ctx context.Context, links []events.StreamID, whole, series []projections.Period) (summary projections.ClickSummary, err error) {
	total := newSelectionTally()
	err = v.read(ctx, func(tx *sql.Tx) error {
		search, list := v.newFactSearch(tx, spanOf(projections.QuartersOf(whole))), jsonList(links)
		err := search.inRollups(`start, clicks, bots`, list, series, total.scanPoint)
		if err != nil {
			return err
		}
		err = search.inRollups(`subject, start, clicks, tally`, list, whole, func(row scanner) error {
			size, err := total.scanLink(row)
			return cmp.Or(err, search.spend(size))
		})
		if err != nil {
			return err
		}
		return search.inRunsOf(links, total.addFact)
	})
	total.fill(&summary)
	for _, link := range total.leaders() {
		summary.Leaders = append(summary.Leaders, events.StreamID(link.Name))
	}
	return summary, err
}

// Filter implements [projections.ClickSelector].
func (v rollupView) Filter(ctx context.Context, subjects []events.StreamID, quarters projections.Period, filters []projections.ClickFilter) (projections.FilteredClicks, error) {
	total, found := newSelectionTally(), projections.FilteredClicks{Searched: map[int64]int64{}}
	count := func(link events.StreamID, f *projections.ClickFact) {
		found.Searched[projections.Bucket{Start: f.Quarter}.Day().Start]++
		for i := range filters {
			if !filters[i].Passes(f) {
				return
			}
		}
		total.addFact(link, f)
	}
	err := v.read(ctx, func(tx *sql.Tx) error {
		search := v.newFactSearch(tx, spanOf(quarters))
		search.names = len(projections.BreakdownsOf(projections.SummedClicks))
		if len(subjects) == 1 && subjects[0] == events.InstanceStream {
			return search.everywhere(count, total.closeLink)
		}
		if len(subjects) == 1 {
			if account, isAccount := strings.CutPrefix(string(subjects[0]), string(events.AccountStream(""))); isAccount {
				return search.everywhere(ofAccount(account, count), total.closeLink)
			}
		}
		if err := search.inBusy(`link IN (SELECT value FROM json_each(?3))`, count, jsonList(subjects)); err != nil {
			return err
		}
		return search.inRunsOf(subjects, count)
	})
	total.fill(&found.ClickSummary)
	found.Links = total.leaders()
	return found, err
}

// ofAccount goes by the link's owner at the time of the click.
func ofAccount(account string, see seeFact) seeFact {
	return func(link events.StreamID, f *projections.ClickFact) {
		if f.Account == account {
			see(link, f)
		}
	}
}

// A selectionTally sums several links, and finds those with the most clicks.
type selectionTally struct {
	spanTally
	// open has the clicks of the links that may get more, and closed the best of the others.
	open   map[events.StreamID]int64
	closed []projections.ClickShare
}

const keptLeaders = 32

func newSelectionTally() *selectionTally {
	return &selectionTally{spanTally: newSpanTally(), open: map[events.StreamID]int64{}}
}

// scanLink adds a row of a link's rollups, and returns its size.
func (t *selectionTally) scanLink(row scanner) (size int, err error) {
	var link string
	var start, clicks int64
	var stored sql.RawBytes
	if err = row.Scan(&link, &start, &clicks, &stored); err == nil {
		t.open[events.StreamID(link)] += clicks
		t.onDayOf(start, func(t *tally) { err = t.mergeStored(stored) })
	}
	return len(stored), err
}

func (t *selectionTally) addFact(link events.StreamID, f *projections.ClickFact) {
	if t.addPoint(f.Quarter, f.Count()); f.Bot {
		return
	}
	t.open[link]++
	t.onDayOf(f.Quarter, func(t *tally) {
		t.Clicks++
		t.visitors.add(f.Visitor)
		for d, name := range f.Names {
			t.breakdown(projections.Dimension(d)).addClick(name)
		}
	})
}

// closeLink is told of a link that gets no more clicks, so that memory doesn't grow with the links.
func (t *selectionTally) closeLink(link events.StreamID) {
	if clicks := t.open[link]; clicks > 0 {
		t.closed = append(t.closed, projections.ClickShare{Name: strings.Clone(string(link)), Clicks: clicks})
	}
	if delete(t.open, link); len(t.closed) >= 8*keptLeaders {
		t.keepBest()
	}
}

func (t *selectionTally) keepBest() {
	slices.SortFunc(t.closed, projections.ClickShare.Compare)
	t.closed = t.closed[:min(len(t.closed), keptLeaders)]
}

// leaders lists the links with the most clicks, best first.
func (t *selectionTally) leaders() []projections.ClickShare {
	for link := range t.open {
		t.closeLink(link)
	}
	t.keepBest()
	return t.closed
}
