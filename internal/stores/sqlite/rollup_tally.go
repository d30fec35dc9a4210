package sqlite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/axiomhq/hyperloglog"

	"linklog/projections"
)

// A tally is the sum of some visits. Its size is bounded, however many they are.
type tally struct {
	projections.ClickCount
	visitors   visitorSet
	breakdowns []ranking // by [projections.Dimension], as far as any has been counted
	links      ranking   // of an account or the instance
}

// breakdown makes room for all the first dimensions at once, since every click has them.
func (t *tally) breakdown(d projections.Dimension) *ranking {
	if int(d) >= len(t.breakdowns) {
		missing := int(max(d+1, projections.Dimensions)) - len(t.breakdowns)
		t.breakdowns = append(t.breakdowns, make([]ranking, missing)...)
	}
	return &t.breakdowns[d]
}

func (t *tally) addSum(sum *projections.ClickSum) {
	t.visitors.addAll(sum.Visitors)
	t.addCounts(sum)
}

// addCounts adds all of a sum but its visitors.
func (t *tally) addCounts(sum *projections.ClickSum) {
	t.Add(sum.ClickCount)
	for d, shares := range sum.Breakdowns() {
		t.breakdown(d).addShares(shares)
	}
	t.links.addShares(sum.Leaders())
}

const (
	// rankingSize is how many names a stored ranking keeps: more than there are countries.
	rankingSize = 256
	// scanLimit is how many names are faster to scan than to look up.
	scanLimit = 12
)

// A ranking counts clicks by name, exactly while the names fit. Beyond that it
// is a Misra-Gries summary: a name with more than 1/rankingSize of the clicks
// is never lost, however late it comes, and no count is too high.
type ranking struct {
	ranks []rank
	index map[string]int // nil up to scanLimit
}

type rank struct {
	name   string
	clicks int64
	// weight is the clicks, less what each trim has charged for the place.
	weight int64
}

func (r *ranking) add(more rank) {
	if i := r.find(more.name); i >= 0 {
		r.ranks[i].clicks += more.clicks
		r.ranks[i].weight += more.weight
		return
	}
	if len(r.ranks) >= 4*rankingSize {
		r.trim()
	}
	if r.index != nil {
		r.index[more.name] = len(r.ranks)
	}
	r.ranks = append(r.ranks, more)
}

// addClick keeps no reference to the name.
func (r *ranking) addClick(name string) {
	if i := r.find(name); i >= 0 {
		r.ranks[i].clicks++
		r.ranks[i].weight++
		return
	}
	r.add(rank{strings.Clone(name), 1, 1})
}

func (r *ranking) find(name string) int {
	if len(r.ranks) <= scanLimit {
		for i := range r.ranks {
			if r.ranks[i].name == name {
				return i
			}
		}
		return -1
	}
	if r.index == nil {
		r.index = make(map[string]int, 2*len(r.ranks))
		for i := range r.ranks {
			r.index[r.ranks[i].name] = i
		}
	}
	if i, found := r.index[name]; found {
		return i
	}
	return -1
}

func (r *ranking) addShares(shares []projections.ClickShare) {
	for _, share := range shares {
		r.add(rank{share.Name, share.Clicks, share.Clicks})
	}
}

// trim keeps the rankingSize heaviest names, and charges each the weight of the heaviest that goes.
func (r *ranking) trim() {
	if len(r.ranks) <= rankingSize {
		return
	}
	slices.SortFunc(r.ranks, func(a, b rank) int { return cmp.Compare(b.weight, a.weight) })
	charge := r.ranks[rankingSize].weight
	r.ranks, r.index = r.ranks[:rankingSize], nil
	for i := range r.ranks {
		r.ranks[i].weight -= charge
	}
}

func (r *ranking) total() (clicks int64) {
	for _, rank := range r.ranks {
		clicks += rank.clicks
	}
	return clicks
}

// shares lists the names, with the most clicks first.
func (r *ranking) shares() []projections.ClickShare {
	shares := make([]projections.ClickShare, len(r.ranks))
	for i, rank := range r.ranks {
		shares[i] = projections.ClickShare{Name: rank.name, Clicks: rank.clicks}
	}
	slices.SortFunc(shares, projections.ClickShare.Compare)
	return shares
}

const (
	// exactVisitors take as much room as the sketch that replaces them.
	exactVisitors = 512
	// sketchPrecision gives 4,096 registers, and so [projections.VisitorError].
	sketchPrecision = 12
)

// A visitorSet counts distinct hashes. Its count does not depend on the order in which they came.
type visitorSet struct {
	exact  []uint64 // sorted; nil once there is a sketch
	sketch *hyperloglog.Sketch
}

func (s *visitorSet) add(hash uint64) {
	if s.sketch != nil {
		s.sketch.InsertHash(hash)
	} else if i, found := slices.BinarySearch(s.exact, hash); !found {
		if s.exact = slices.Insert(s.exact, i, hash); len(s.exact) > exactVisitors {
			sketch, _ := hyperloglog.NewSketch(sketchPrecision, false) // fails only for another precision
			_ = s.addSketch(sketch)                                    // fails only if there is one already
		}
	}
}

func (s *visitorSet) addAll(hashes []uint64) {
	for _, hash := range hashes {
		s.add(hash)
	}
}

// addSketch takes the sketch over.
func (s *visitorSet) addSketch(sketch *hyperloglog.Sketch) error {
	if s.sketch != nil {
		return s.sketch.Merge(sketch)
	}
	exact := s.exact
	s.exact, s.sketch = nil, sketch
	s.addAll(exact)
	return nil
}

func (s *visitorSet) size() int64 {
	if s.sketch != nil {
		return int64(s.sketch.Estimate())
	}
	return int64(len(s.exact))
}

// visitorSets builds one set for the sums that share a list of hashes, as a quarter and its day mostly do. None may be changed.
type visitorSets map[hashList]visitorSet

type hashList struct {
	first *uint64
	size  int
}

func (sets visitorSets) of(hashes []uint64) visitorSet {
	if len(hashes) == 0 {
		return visitorSet{}
	}
	list := hashList{&hashes[0], len(hashes)}
	set, built := sets[list]
	if !built {
		set.addAll(hashes)
		sets[list] = set
	}
	return set
}
