package contract

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"linklog/events"
	"linklog/internal/analytics/stats"
	"linklog/projections"
)

// StatsScale fails unless a 30-day report on the busiest link takes at most
// twice as long with 10 million clicks stored as with 1 million. It ignores b.N.
func StatsScale(b *testing.B, rig *ClickRig) {
	log := rig.NewLog(b, 1)
	services := [2]*stats.Service{rig.filled(b, log, 1_000_000, 0), rig.filled(b, log, 10_000_000, 0)}
	for _, zone := range []string{"UTC", "Asia/Kathmandu"} {
		requireScale(b, services, zone, sampleLink(0), stats.Query{From: "2025-10-20", To: "2025-11-18", Zone: zone}, 100_000)
	}
}

// FilteredStatsScale is [StatsScale] for a report with two filters, on a link that has 5,000 clicks among the others'.
func FilteredStatsScale(b *testing.B, rig *ClickRig) {
	const own = 5000
	log := rig.NewLog(b, 1)
	services := [2]*stats.Service{rig.filled(b, log, 1_000_000, own), rig.filled(b, log, 10_000_000, own)}
	q := stats.Query{From: "2025-10-20", To: "2025-11-18", Filters: stats.Filters{projections.Country: "DE", projections.Device: "mobile"}}
	requireScale(b, services, "filtered", quietLink, q, own/4)
}

var quietLink = sampleLink(1000)

// requireScale compares the median times of a report, which must count at least so many clicks.
func requireScale(b *testing.B, services [2]*stats.Service, name string, link events.LinkID, q stats.Query, clicks int64) {
	const rounds = 31
	var took [2][]time.Duration
	for i := range 2 * rounds {
		start := time.Now()
		if r, err := services[i%2].Link(b.Context(), link, q); err != nil || r.Clicks < clicks {
			b.Fatalf("%d clicks, error %v", r.Clicks, err)
		}
		took[i%2] = append(took[i%2], time.Since(start))
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(took[i]))[rounds/2].Seconds() * 1000 }
	ratio := median(1) / median(0)
	b.Logf("%s: %.2f ms with 1 million clicks, %.2f ms with 10 million, ratio %.2f", name, median(0), median(1), ratio)
	if b.ReportMetric(ratio, "ratio-"+name); ratio > 2 {
		b.Errorf("%s: the ratio is above 2", name)
	}
}

// filled adds clicks straight to a view: over 30 days and 1,000 skewed links,
// each by a new visitor, from one of 1,000 skewed referrers. So many of them, evenly spread, are quietLink's.
func (r *ClickRig) filled(b *testing.B, log events.Log, clicks, quiet int) *stats.Service {
	const batch = 50_000
	s, random := r.scene(b, log), rand.New(rand.NewPCG(1, 1))
	identity, err := s.View.Identity(b.Context())
	zipf, step := rand.NewZipf(random, 1.1, 1, 999), 30*24*time.Hour/time.Duration(clicks)
	var links [1000]events.StreamID
	var hosts [1000]string
	for i := range links {
		links[i], hosts[i] = sampleLink(i).Stream(), strconv.Itoa(i)+".example"
	}
	visits := make([]*projections.Visit, batch)
	for from := 0; from < clicks && err == nil; from += batch {
		for i := range visits {
			agent := sampleAgents[random.IntN(3)]
			visits[i] = &projections.Visit{
				Click: events.Click{Stream: links[zipf.Uint64()], Time: sampleStart.Add(time.Duration(from+i) * step), Visitor: random.Uint64()},
				Names: [...]string{"DE", hosts[zipf.Uint64()], agent.browser, agent.system, agent.device},
			}
			if quiet > 0 && (from+i)%(clicks/quiet) == 0 {
				visits[i].Stream = quietLink.Stream()
			}
		}
		checkpoint := events.Checkpoint{Log: log.Identity(), Next: events.Offset(from + batch)}
		err = s.View.Add(b.Context(), projections.ClickRange{View: identity, From: events.Offset(from), Checkpoint: checkpoint}, slices.Values(visits))
	}
	if err != nil {
		b.Fatal(err)
	}
	if quiet > 0 && r.Rest != nil { // only a filter reads the days' single clicks
		r.Rest(b, s.generation)
	}
	return s.service()
}
