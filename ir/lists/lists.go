// Package lists has the few functions on slices that the compiler uses all over, and that package slices lacks.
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

// All reports whether every item passes a test.
func All[T any](items []T, test func(T) bool) bool {
	for _, item := range items {
		if !test(item) {
			return false
		}
	}
	return true
}

// Of returns what f makes of each number from 0 to below n.
func Of[N int | int64, T any](n N, f func(N) T) []T {
	results := make([]T, n)
	for i := range results {
		results[i] = f(N(i))
	}
	return results
}

// Range returns the numbers from first to below end.
func Range(first, end int) []int { return Of(end-first, func(i int) int { return first + i }) }

// Pop takes the last item off a stack, or returns zero if it is empty.
func Pop[T any](stack *[]T) (item T) {
	if n := len(*stack); n > 0 {
		item, *stack = (*stack)[n-1], (*stack)[:n-1]
	}
	return item
}
