package requests

import (
	"cmp"
	"maps"
	"slices"
)

// A table holds a bounded number of items. When it is full, it drops the lighter half and uses their memory again.
type table[T any] struct {
	most    int
	weight  func(*T) float64
	items   map[string]*T
	spare   []*T
	dropped bool
}

func newTable[T any](most int, weight func(*T) float64) table[T] {
	return table[T]{most: most, weight: weight, items: map[string]*T{}}
}

// add stores a new, empty item under a key and returns it.
func (t *table[T]) add(key string) (item *T) {
	if len(t.items) >= t.most {
		t.dropLighterHalf()
	}
	if last := len(t.spare) - 1; last >= 0 {
		var empty T
		item = t.spare[last]
		t.spare = t.spare[:last]
		*item = empty
	} else {
		item = new(T)
	}
	t.items[key] = item
	return item
}

// dropLighterHalf removes every item that weighs no more than the median.
func (t *table[T]) dropLighterHalf() {
	weights := make([]float64, 0, len(t.items))
	for _, item := range t.items {
		weights = append(weights, t.weight(item))
	}
	slices.Sort(weights)
	kept := make(map[string]*T, t.most)
	for key, item := range t.items {
		if t.weight(item) > weights[len(weights)/2] {
			kept[key] = item
		} else {
			t.spare = append(t.spare, item)
		}
	}
	t.items, t.dropped = kept, true
}

// heaviest returns the keys that weigh most by some measure, heaviest first, without those that weigh nothing.
func (t *table[T]) heaviest(most int, weight func(*T) float64) []string {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(t.items)), func(key string) bool { return weight(t.items[key]) <= 0 })
	slices.SortFunc(keys, func(a, b string) int {
		return cmp.Or(cmp.Compare(weight(t.items[b]), weight(t.items[a])), cmp.Compare(a, b))
	})
	return keys[:min(len(keys), most)]
}
