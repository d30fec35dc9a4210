//go:build linux

package main

import (
	"context"
	"log"
	"slices"
	"time"

	"linklog/internal/console"
	"linklog/internal/ops/status"
	"linklog/internal/platform/retry"
	"linklog/projections"
)

const (
	replayKind = "kill in a replay's switch"
	// replayPause is the time between rounds, in which the projectors have only one generation to advance.
	replayPause = time.Minute
)

// interruptReplays goes on while the other faults are being dealt. A replay that they stop is left as it is, for the next to resume.
func (r *run) interruptReplays(ctx, dealing context.Context) error {
	for alive := true; alive; alive = retry.Sleep(dealing, replayPause) {
		r.killReplays(dealing)
	}
	return ctx.Err()
}

// killReplays kills a replay of the links and one of the clicks, and clears up after them.
func (r *run) killReplays(ctx context.Context) {
	for _, model := range []projections.Model{projections.Links, projections.Clicks} {
		if r.killAtSwitch(ctx, model) {
			log.Printf("replay %s: %s", model, replayKind)
			r.injected(replayKind)
		}
	}
	const lease = 6 * time.Second // of the dead replay's lock
	if retry.Sleep(ctx, lease) {
		_ = r.operator(ctx, "replay", "all", "--prune").Run()
	}
}

// killAtSwitch kills a replay once the pointer has moved. It is then still
// advancing the new generation for the nodes, and has yet to switch the search and to sweep.
func (r *run) killAtSwitch(ctx context.Context, model projections.Model) (killed bool) {
	former := r.liveGeneration(ctx, model)
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	replay := r.operator(ctx, "replay", string(model))
	if former == 0 || replay.Start() != nil {
		return false
	}
	switched := make(chan struct{})
	go func() {
		for retry.Sleep(ctx, 250*time.Millisecond) {
			if r.liveGeneration(ctx, model) > former {
				close(switched)
				kill()
			}
		}
	}()
	_ = replay.Wait()
	select {
	case <-switched:
		return !replay.ProcessState.Exited()
	default:
		return false
	}
}

// liveGeneration is 0 if no node can tell.
func (r *run) liveGeneration(ctx context.Context, model projections.Model) projections.Generation {
	for _, n := range r.readers {
		report, _ := n.status(ctx)
		if i := slices.IndexFunc(report.Projections, func(p status.Projection) bool { return p.Model == model && p.State == status.Live }); i >= 0 {
			return report.Projections[i].Generation
		}
	}
	return 0
}

func (n *node) status(ctx context.Context) (status.Report, error) {
	return getJSON[status.Report](ctx, n, console.Path+"/data/status")
}
