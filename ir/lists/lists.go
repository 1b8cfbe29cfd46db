// Package lists has what package slices lacks.
package lists

// Map returns what f makes of each item.
func Map[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Pick returns the items at some positions.
func Pick[T any, P int | int64](items []T, positions []P) []T {
	return Map(positions, func(i P) T { return items[i] })
}
