package contract

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"linklog/events"
	"linklog/projections"
)

// SearchPageCost fails if a page costs more than twice as much among a million links as among a tenth of that,
// or a search for rare text more than three times. LINKLOG_BENCH_LINKS sets another size. The store must be empty.
func SearchPageCost(b *testing.B, store projections.Store[projections.SearchView]) {
	links, err := strconv.Atoi(cmp.Or(os.Getenv("LINKLOG_BENCH_LINKS"), "1000000"))
	if err != nil || links < 10*rareLinks {
		b.Fatalf("LINKLOG_BENCH_LINKS must be a number of %d or more", 10*rareLinks)
	}
	small, large := filledView(b, store, 1, links/10), filledView(b, store, 2, links)
	middle := projections.NewSearchRow(costState(1, 2)).Place()
	rare := costState(1, 2).Link.Key // one link's, and among the oldest
	for _, page := range []struct {
		name   string
		filter projections.LinkFilter
		after  projections.Place
		limit  float64
	}{
		{"first", projections.LinkFilter{}, projections.Top(), 2},
		{"middle", projections.LinkFilter{}, middle, 2},
		{"account", projections.LinkFilter{AccountID: "rare"}, projections.Top(), 2},
		{"account-tag", projections.LinkFilter{AccountID: "rare", Tag: "common"}, projections.Top(), 2},
		{"url", projections.LinkFilter{URL: costState(0, 1).Link.URL}, projections.Top(), 2},
		{"common-text", projections.LinkFilter{Text: "article"}, projections.Top(), 2},
		{"rare-text", projections.LinkFilter{Text: rare}, projections.Top(), 3},
		{"rare-phrase", projections.LinkFilter{Text: "articles/" + rare + "?utm"}, projections.Top(), 3},
	} {
		costs := medianCosts(b, page.filter.Query(searchNow), page.after, small, large)
		ratio := costs[1].Seconds() / costs[0].Seconds()
		b.ReportMetric(ratio, page.name+"-ratio")
		b.ReportMetric(costs[1].Seconds()*1000, page.name+"-ms")
		// A benchmark that fails prints its log, but no metrics.
		b.Logf("the %s page takes %v among %d links and %v among %d", page.name, costs[0], links/10, costs[1], links)
		if ratio > page.limit {
			b.Errorf("the %s page has a ratio of %.2f, want at most %v", page.name, ratio, page.limit)
		}
	}
}

// rareLinks is how many links the account "rare" has, spread evenly among the others'.
const rareLinks = 200

// costState returns the i-th of n links. The middle half of them were imported with one date.
func costState(i, n int) events.State {
	created := searchNow.Add(time.Duration(i-n/2) * time.Second)
	if i >= n/4 && i <= n*3/4 {
		created = searchNow
	}
	account := fmt.Sprint("account", i%1000)
	if i%max(n/rareLinks, 1) == 0 {
		account = "rare"
	}
	key := strconv.FormatUint(uint64(i)*0x9e3779b97f4a7c15>>24, 36)
	state := searchState(account, events.LinkID{Key: key}, created)
	state.Link.URL = fmt.Sprintf("https://www.site%d.example/articles/%s?utm_source=newsletter", i%5000, key)
	state.Link.Title, state.Link.Tags = "An article called "+key, []string{"common"}
	return state
}

func filledView(b *testing.B, store projections.Store[projections.SearchView], g projections.Generation, links int) projections.SearchView {
	s := createSearch(b, store, g, newestSearchSchema)
	var batch []events.State
	for i := range links {
		if batch = append(batch, costState(i, links)); len(batch) == 5000 || i == links-1 {
			s.put(b, batch...)
			batch = batch[:0]
		}
	}
	return s.view
}

// medianCosts asks the views in turn, so that a busy moment weighs on both.
func medianCosts(b *testing.B, query projections.SearchQuery, after projections.Place, views ...projections.SearchView) []time.Duration {
	const rounds, pageSize = 31, 100
	samples := make([][]time.Duration, len(views))
	for range rounds {
		for i, view := range views {
			start := time.Now()
			if rows, err := view.Search(b.Context(), query, after, pageSize); len(rows) == 0 {
				b.Fatalf("%+v found nothing, with error %v", query, err)
			}
			samples[i] = append(samples[i], time.Since(start))
		}
	}
	medians := make([]time.Duration, len(views))
	for i := range samples {
		slices.Sort(samples[i])
		medians[i] = samples[i][rounds/2]
	}
	return medians
}
