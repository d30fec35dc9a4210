package webhooks

import (
	"testing"

	"linklog/events"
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
