package frontend

// slab allocates the commonest nodes in chunks that double in size, up to a limit.
type slab[T any] struct {
	free  []T
	chunk int
}

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.chunk = min(2*s.chunk+8, 1024)
		s.free = make([]T, max(n, s.chunk))
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

func (s *slab[T]) add(item T) *T {
	p := &s.take(1)[0]
	*p = item
	return p
}
