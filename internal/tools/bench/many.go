//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"linklog/internal/platform/retry"
)

const viewFills = `linklog_cache_fills_total{source="view"}`

func wideLoad(links int) load { return load{links: links, agents: 10_000} }

func linksName(links int) string { return humanize.Comma(int64(links)) + " links" }

// seeded returns a data folder with the first n links, which it makes only once.
func (b *bench) seeded(ctx context.Context, n int) (string, error) {
	folder, err := filepath.Abs(filepath.Join(b.seeds, fmt.Sprint(n)))
	if _, missing := os.Stat(folder); err != nil || missing == nil {
		return folder, err
	}
	draft := folder + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return "", err
	}
	founder, err := b.startEmbedded(ctx, bothCores, draft)
	if err != nil {
		return "", err
	}
	err = founder.awaitProjections(ctx)
	if founder.stop(); err == nil {
		err = plantInFolder(ctx, draft, n)
	}
	if err == nil {
		err = b.buildTree(ctx, draft, n)
	}
	if err != nil {
		return "", err
	}
	return folder, os.Rename(draft, folder)
}

// buildTree lets the transparency log take in the planted links, which it would otherwise do during a measurement.
func (b *bench) buildTree(ctx context.Context, folder string, links int) error {
	n, err := b.startEmbedded(ctx, bothCores, folder, "--no-warm-up")
	if err != nil {
		return err
	}
	defer n.stop()
	limit := usualWait + time.Duration(links)*200*time.Microsecond
	return n.awaitUpTo(ctx, limit, time.Second, func() error {
		size, err := n.metric(ctx, "linklog_tlog_checkpoint_size")
		if err == nil && int(size) < links {
			err = fmt.Errorf("the checkpoint has %.0f of %d records", size, links)
		}
		return err
	})
}

// startSeeded starts a node with n links on the servers' core.
func (b *bench) startSeeded(ctx context.Context, n int, flags ...string) (node, error) {
	folder, err := b.seeded(ctx, n)
	if err != nil {
		return node{}, err
	}
	return b.startEmbedded(ctx, serverCore, folder, flags...)
}

func (b *bench) restarts(ctx context.Context) error {
	var startUp, idle [2]float64
	for i, n := range []int{b.many / 10, b.many} {
		if _, err := b.seeded(ctx, n); err != nil {
			return err
		}
		medians, err := alternate(b.rounds,
			func() (float64, error) { return b.startUpTime(ctx, n) }, func() (float64, error) { return b.idleMemory(ctx, n) })
		if err != nil {
			return err
		}
		startUp[i], idle[i] = medians[0], medians[1]
		b.note(linksName(n)+": start-up, and idle memory with an empty cache", "%.0f ms, %.0f MiB", startUp[i], idle[i])
	}
	b.atMost("start-up with ten times the links", startUp[1]/startUp[0], 2)
	b.atMost("idle memory with ten times the links", idle[1]/idle[0], 2)
	if _, err := b.earlyMisses(ctx); err != nil { // which leaves a list of hot links
		return err
	}
	share, err := b.earlyMisses(ctx)
	b.note("visits that miss the cache in the 10 s after a restart", "%.1f%%", 100*share)
	return err
}

func (b *bench) startUpTime(ctx context.Context, links int) (float64, error) {
	began := time.Now()
	n, err := b.startSeeded(ctx, links)
	if err != nil {
		return 0, err
	}
	defer n.stop()
	return milliseconds(time.Since(began)), nil
}

// idleMemory shows what a node holds besides its cache, which has a bound of its own.
func (b *bench) idleMemory(ctx context.Context, links int) (float64, error) {
	n, err := b.startSeeded(ctx, links, "--no-warm-up")
	if err != nil {
		return 0, err
	}
	defer n.stop()
	retry.Sleep(ctx, time.Second)
	return n.memory("VmRSS"), nil
}

// earlyMisses starts a node under full load, and returns the share of 10 seconds' visits that needed the view.
func (b *bench) earlyMisses(ctx context.Context) (float64, error) {
	n, err := b.startSeeded(ctx, b.many)
	if err != nil {
		return 0, err
	}
	defer n.stop()
	tenSeconds := *b
	tenSeconds.duration = 10 * time.Second
	visits, err := tenSeconds.drive(ctx, n.process, wideLoad(b.many))
	if err != nil {
		return 0, err
	}
	misses, err := n.metric(ctx, viewFills)
	if err == nil {
		err = n.awaitWarm(ctx)
	}
	return misses / float64(visits), err
}

func (b *bench) manyLinks(ctx context.Context) error {
	linklog, err := b.startSeeded(ctx, b.many)
	if err != nil {
		return err
	}
	defer linklog.stop()
	nginx, err := b.startNginx(ctx, b.many, nil)
	if err != nil {
		return err
	}
	defer nginx.stop()
	if err := linklog.awaitWarm(ctx); err != nil {
		return err
	}
	l := wideLoad(b.many)
	rates, err := alternate(b.rounds, b.perCPUSecond(ctx, nginx, l), b.countedPerCPUSecond(ctx, linklog, l))
	if err != nil {
		return err
	}
	b.raced(race{linksName(b.many), rates[0], rates[1]}, 0.8)
	b.atMost(linksName(b.many)+": peak memory in MiB", linklog.memory("VmHWM"), 1024)
	clicks, err := linklog.clicks(ctx)
	err = errors.Join(err, checkAnswers(ctx, linklog.process, b.many))
	linklog.stop() // which folds the write-ahead logs into their files
	folder := filepath.Join(b.seeds, fmt.Sprint(b.many))
	return errors.Join(err, b.noteBytes(ctx, "stored bytes per click", clicks, dataFile(folder, "log/clicks.db"), dataFile(folder, "views/clicks.db")))
}

// moreLinks races a node that holds all of its links in memory against one with ten times as many, and a cache of that size.
func (b *bench) moreLinks(ctx context.Context) error {
	if _, err := b.seeded(ctx, 10*b.many); err != nil {
		return err
	}
	whole, err := b.startSeeded(ctx, b.many)
	if err != nil {
		return err
	}
	defer whole.stop()
	warming := whole.awaitWarm(ctx)
	held, err := whole.metric(ctx, "linklog_cache_bytes")
	if err := errors.Join(warming, err); err != nil {
		return err
	}
	tenth, err := b.startSeeded(ctx, 10*b.many, "--cache-size", fmt.Sprintf("%.0f", held*4/3)) // of which plain links get three quarters
	if err != nil {
		return err
	}
	defer tenth.stop()
	l := wideLoad(10 * b.many)
	// The newest links are the least visited here. These runs, which are not measured, replace them.
	if _, err := alternate(3*b.rounds, b.perCPUSecond(ctx, tenth.process, l)); err != nil {
		return err
	}
	if _, err := tenth.settledClicks(ctx, 0); err != nil {
		return err
	}
	missesBefore, visitsBefore, errBefore := tenth.missesAndVisits(ctx)
	rates, err := alternate(b.rounds, b.countedPerCPUSecond(ctx, whole, wideLoad(b.many)), b.countedPerCPUSecond(ctx, tenth, l))
	misses, visits, errAfter := tenth.missesAndVisits(ctx)
	cached, errCached := tenth.metric(ctx, "linklog_cache_plain_links")
	if err := errors.Join(errBefore, err, errAfter, errCached); err != nil {
		return err
	}
	name := linksName(l.links)
	b.note(name+": redirects per CPU second", "%.0f, with %.0f links cached and %.0f%% misses", rates[1], cached, 100*(misses-missesBefore)/(visits-visitsBefore))
	b.atLeast(name+" / "+linksName(b.many), rates[1]/rates[0], 0.5)
	b.note(name+": peak memory in MiB, beside that with a tenth", "%.0f, %.0f", tenth.memory("VmHWM"), whole.memory("VmHWM"))
	b.atMost(name+": peak memory in MiB", tenth.memory("VmHWM"), 1024)
	return nil
}

func (n node) missesAndVisits(ctx context.Context) (misses, visits float64, err error) {
	if misses, err = n.metric(ctx, viewFills); err == nil {
		visits, err = n.metric(ctx, `linklog_visits_total{status="302"}`)
	}
	return misses, visits, err
}
