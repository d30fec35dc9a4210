package webhooks

import (
	"testing"
	"time"

	"linklog/events"
	"linklog/internal/testing/memory"
)

func TestEachFollowerOfALinkFoldsOnFromItsOwnPlace(t *testing.T) {
	var past pastLinks
	const lead = 1000
	for step := range int64(600) {
		for _, version := range []int64{step + 1, step + 1 + lead} {
			from := past.recall(link("a"), func(s events.State) bool { return s.Version <= version })
			if step > 0 && from.Version != version-1 {
				t.Fatalf("version %d is folded from version %d", version, from.Version)
			}
			past.remember(events.State{Stream: link("a"), Version: version})
		}
	}
	if other := past.recall(link("b"), func(events.State) bool { return true }); other.Version != 0 {
		t.Errorf("another link starts from %+v", other)
	}
}

func TestAFoldThatGetsNoFurtherPushesNoOtherStateOut(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.Write(link("a"), events.LinkDeleted{})
		memory.Pass(time.Second)
		past := pastLinks{tail: r.node.Tail}
		past.remember(events.State{Stream: link("b"), Version: 1})
		for range len(past.recent) {
			if state, err := past.atVersion(t.Context(), link("a"), 1); err != nil || state.Version != 1 {
				t.Fatalf("got version %d, %v", state.Version, err)
			}
		}
		if other := past.recall(link("b"), func(events.State) bool { return true }); other.Version != 1 {
			t.Error("another link's state was forgotten")
		}
	})
}
