// Package pick takes items from lists, and values from pointers that may be nil.
package pick

import "slices"

// Where returns the items that fit, in a new list.
func Where[T any](items []T, fits func(T) bool) (kept []T) {
	for _, item := range items {
		if fits(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// First returns the first item that fits, or the zero value.
func First[T any](items []T, fits func(T) bool) (item T) {
	if i := slices.IndexFunc(items, fits); i >= 0 {
		return items[i]
	}
	return item
}

// Only returns the item that fits, or the zero value if none does or several do: to take one of those would be a guess.
func Only[T any](items []T, fits func(T) bool) (item T) {
	if all := Where(items, fits); len(all) == 1 {
		return all[0]
	}
	return item
}

// Last returns the last item, or the zero value.
func Last[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[len(items)-1]
	}
	return item
}

// AtMost returns the first items of a list, up to a number.
func AtMost[T any](items []T, most int) []T { return items[:min(len(items), most)] }

// Distinct returns each item once, in the order in which they first come.
func Distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return Where(items, func(item T) bool {
		fresh := !seen[item]
		seen[item] = true
		return fresh
	})
}

// Each returns one value for each item.
func Each[T, V any](items []T, value func(T) V) (values []V) {
	for _, item := range items {
		values = append(values, value(item))
	}
	return values
}

// OrZero returns what a pointer points to, or the zero value for nil.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
