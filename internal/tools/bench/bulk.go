//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"linklog/internal/platform/retry"
	"linklog/internal/testing/release"
)

var bulkLinks = flag.Int("bulk-links", 1_000_000, "the number of links that the trial bulk imports and replays")

// A bulkCost is what one command took. An import's CPU and memory are the server's.
type bulkCost struct{ seconds, cpuSeconds, peakMiB float64 }

// A bulkRun is one build's import and replay of one file.
type bulkRun struct {
	imported, replay bulkCost
	// listed is the seconds from the import's start until lists have all its links.
	listed       float64
	slowestVisit time.Duration
}

// bulk imports and replays the same links with the released build and with this one, and a tenth of them with this one.
func (b *bench) bulk(ctx context.Context) error {
	released, err := release.Latest().Binary()
	if err != nil {
		return err
	}
	tenth, err := b.importAndReplay(ctx, b.binary, "tenth", *bulkLinks/10)
	if err != nil {
		return err
	}
	before, err := b.importAndReplay(ctx, released, "released", *bulkLinks)
	if err != nil {
		return err
	}
	now, err := b.importAndReplay(ctx, b.binary, "this build", *bulkLinks)
	if err != nil {
		return err
	}
	b.compareBulk("import", before.imported, now.imported, tenth.imported)
	b.note("import: seconds until lists have every link", "released %.1f, this build %.1f", before.listed, now.listed)
	b.note("import: the slowest redirect meanwhile", "released %d ms, this build %d ms", before.slowestVisit.Milliseconds(), now.slowestVisit.Milliseconds())
	b.compareBulk("replay", before.replay, now.replay, tenth.replay)
	return nil
}

func (b *bench) compareBulk(name string, before, now, tenth bulkCost) {
	links := float64(*bulkLinks)
	b.note(fmt.Sprintf("%s of %d links: links a second", name, *bulkLinks), "released %.0f, this build %.0f", links/before.seconds, links/now.seconds)
	b.note(name+": µs of CPU per link", "released %.0f, this build %.0f", 1e6*before.cpuSeconds/links, 1e6*now.cpuSeconds/links)
	b.atLeast(name+": this build's rate / released", before.seconds/now.seconds, 3)
	b.atMost(name+": time for ten times the links", now.seconds/tenth.seconds, 12)
	b.note(name+": peak MiB of the released build", "%.0f", before.peakMiB)
	b.atMost(name+": peak MiB", now.peakMiB, 512)
}

// importAndReplay works in a new data folder, whose sizes it notes between the two.
func (b *bench) importAndReplay(ctx context.Context, binary, name string, links int) (run bulkRun, err error) {
	build := bench{binary: binary, dir: filepath.Join(b.dir, name)}
	defer func() { err = errors.Join(err, os.RemoveAll(build.dir)) }()
	file := filepath.Join(b.dir, fmt.Sprint(links, ".csv"))
	if err := writeLinksOnce(file, links); err != nil {
		return run, err
	}
	if run, err = build.importLinks(ctx, file); err != nil {
		return run, err
	}
	if links == *bulkLinks {
		var databases []holding
		for _, file := range []string{"log/events.db", "views/links.db", "views/search.db"} {
			databases = append(databases, dataFile(filepath.Join(build.dir, "data"), file))
		}
		if err := b.noteBytes(ctx, "stored bytes per link with a URL of 125, "+name, links, databases...); err != nil {
			return run, err
		}
	}
	run.replay, err = build.command(ctx, "generation 1 had no differences", "replay", "links", "--data", filepath.Join(build.dir, "data"))
	return run, err
}

func (b *bench) importLinks(ctx context.Context, file string) (run bulkRun, err error) {
	server, err := b.startEmbedded(ctx, bothCores, "data")
	if err != nil {
		return run, err
	}
	defer server.stop()
	if err := server.seed(ctx, 0, 1); err != nil {
		return run, err
	}
	importing, imported := context.WithCancel(ctx)
	var visitor errgroup.Group
	visitor.Go(func() (err error) {
		run.slowestVisit, err = server.visitUntil(ctx, importing)
		return err
	})
	began := time.Now()
	client, err := b.command(ctx, " 0 unchanged, 0 rejected", "import", file, "--server", "http://"+server.address, "--api-key", adminKey)
	imported()
	if err = errors.Join(err, visitor.Wait()); err == nil {
		err = server.awaitProjections(ctx)
	}
	run.listed, run.imported = time.Since(began).Seconds(), bulkCost{client.seconds, server.cpu(), server.memory("VmHWM")}
	return run, err
}

// visitUntil wants the first link's redirect a hundred times a second until work ends, and returns the longest wait for one.
func (n node) visitUntil(ctx, work context.Context) (slowest time.Duration, err error) {
	for err == nil && retry.Sleep(work, 10*time.Millisecond) {
		began := time.Now()
		err = checkAnswers(ctx, n.process, 1)
		slowest = max(slowest, time.Since(began))
	}
	return slowest, err
}

// command runs linklog on both cores, and fails unless it says what is wanted.
func (b *bench) command(ctx context.Context, wanted string, args ...string) (bulkCost, error) {
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"-c", bothCores, b.binary}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")} // and no cluster's flags
	var said bytes.Buffer
	cmd.Stdout, cmd.Stderr = &said, &said
	began := time.Now()
	peakMiB, err := runForPeak(cmd)
	if output := said.Bytes(); err != nil || !bytes.Contains(output, []byte(wanted)) {
		return bulkCost{}, errors.Join(fmt.Errorf("linklog %s did not say %q: %s", args[0], wanted, output[max(len(output)-1000, 0):]), err)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return bulkCost{time.Since(began).Seconds(), cpu.Seconds(), peakMiB}, nil
}

// writeLinksOnce writes another shortener's export: oldest first, with keys in no order, and URLs of 125 bytes of which 44 are random.
func writeLinksOnce(path string, links int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "key,url,created_at")
	for i := range uint32(links) {
		fmt.Fprintf(w, "%08x,https://www.example.com/articles/2026/%s?utm_source=newsletter&utm_medium=email&id=%s,%s\n",
			i*2654435761, strings.ToLower(rand.Text()), rand.Text()[:18], time.Unix(1.6e9+int64(i), 0).UTC().Format(time.RFC3339))
	}
	return errors.Join(w.Flush(), file.Close())
}
