//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// interruptReplays kills a replay of the links and one of the clicks in each round, while the other faults are being dealt.
func (r *run) interruptReplays(ctx, dealing context.Context) error {
	for alive := true; alive; alive = retry.Sleep(dealing, replayPause) {
		for _, model := range []projections.Model{projections.Links, projections.Clicks} {
			r.replayUntilKilled(dealing, model)
		}
		const lease = 6 * time.Second // of the dead replay's lock
		if retry.Sleep(dealing, lease) {
			_ = r.operator(dealing, "replay", "all", "--prune").Run()
		}
	}
	return ctx.Err()
}

// replayUntilKilled runs a replay again each time that it ends by itself, as after a fault.
func (r *run) replayUntilKilled(ctx context.Context, model projections.Model) {
	for alive := true; alive; alive = retry.Sleep(ctx, time.Second) {
		err := r.killAtSwitch(ctx, model)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			log.Printf("replay %s: %s", model, replayKind)
			r.injected(replayKind)
			return
		}
		log.Printf("replay %s: %v", model, err)
	}
}

// killAtSwitch kills a replay once the pointer has moved, or says why it could not. The replay is then
// still advancing the new generation for the nodes, and has yet to switch the search and to sweep.
func (r *run) killAtSwitch(ctx context.Context, model projections.Model) error {
	former := r.liveGeneration(ctx, model)
	if former == 0 {
		return errors.New("no node names the live generation")
	}
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	switched := make(chan struct{})
	go func() {
		for retry.Sleep(ctx, 250*time.Millisecond) {
			if r.liveGeneration(ctx, model) > former {
				close(switched)
				kill()
			}
		}
	}()
	replay := r.operator(ctx, "replay", string(model))
	output, err := replay.CombinedOutput()
	select {
	case <-switched:
		if !replay.ProcessState.Exited() {
			return nil
		}
	default:
	}
	return fmt.Errorf("ended by itself (%w): %q", cmp.Or(err, errors.New("no error")), output[max(0, len(output)-300):])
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
