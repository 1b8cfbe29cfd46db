package ir

// At returns the entry of a table that is indexed by dense ids, first extending the
// table with zeros if it is too short. Cutting the table to length 0 clears it.
func At[T any](table *[]T, id int) *T {
	if id >= len(*table) {
		extend(table, id+1)
	}
	return &(*table)[id]
}

// Push appends to a list that may grow long. Doubling leaves a third of the garbage that append does.
func Push[T any](list *[]T, item T) {
	n := len(*list)
	if n == cap(*list) {
		extend(list, n+1)
	}
	*list = append((*list)[:n], item)
}

func extend[T any](table *[]T, size int) {
	old := *table
	if size <= cap(old) {
		*table = old[:size]
		clear((*table)[len(old):])
		return
	}
	// Doubling wastes less than append would, and the part not yet used is never touched.
	*table = make([]T, size, max(size, 2*cap(old)))
	copy(*table, old)
}

// Zeroed returns a table of size zeros, in the memory of old if that is large enough.
func Zeroed[T any](old []T, size int) []T {
	old = old[:0]
	extend(&old, size)
	return old
}
