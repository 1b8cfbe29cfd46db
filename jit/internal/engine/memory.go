package engine

import (
	"fmt"
	"os"
	"slices"
	"sort"
	"unsafe"

	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/objfile"
)

const (
	// chunkSize is the size of each half of a chunk, unless one load needs more.
	chunkSize = 1 << 20
	// granule is the unit of allocation. It keeps slivers out of the free lists.
	granule = 16
)

// memory hands out room for code and data. Loads are packed tightly, whatever the
// pages, and a chunk is at most four kernel mappings however many loads it holds.
//
// No page is ever both writable and executable: allocate makes the pages it touches
// writable, and they stay so, for further loads to share, until publish.
type memory struct {
	chunks      []*chunk
	current     int      // The chunk to try first.
	unpublished []*chunk // Those with an open window.
}

// chunk is one reservation of address space: code, then the data that it refers to.
type chunk struct {
	mem        []byte
	code, data freeList
	blocks     int // How many are allocated.
	// The code pages below sealed are executable, except those of window, which
	// covers everything written since the last publish. The others are writable.
	sealed uint64
	window span
}

// span is a range of offsets in a chunk.
type span struct{ start, end uint64 }

func (s span) size() uint64 { return s.end - s.start }

// pages returns the whole pages that s touches.
func (s span) pages() span { return span{s.start &^ (pageSize() - 1), ints.AlignUp(s.end, pageSize())} }

// block is the memory of one load.
type block struct {
	chunk      *chunk
	code, data span
}

func pageSize() uint64 { return uint64(os.Getpagesize()) }

func addressOf(mem []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(mem)))) }

func (c *chunk) memory(s span) objfile.Memory {
	return objfile.Memory{Addr: addressOf(c.mem) + s.start, Bytes: c.mem[s.start:s.end]}
}

// word returns the 64 bits at an address in the chunk.
func (c *chunk) word(addr uint64) *uint64 {
	return (*uint64)(unsafe.Pointer(&c.mem[addr-addressOf(c.mem)]))
}

// allocate returns a writable block. While code is running, no page that it may be
// on can be made writable, so the block gets whole pages.
func (m *memory) allocate(code, data objfile.Extent, running bool) (block, error) {
	unit := uint64(granule)
	if running {
		unit = pageSize()
		// Two blocks in one window would take in the pages between them.
		if err := m.publish(); err != nil {
			return block{}, err
		}
	}
	code = objfile.Extent{Size: ints.AlignUp(code.Size, unit), Align: max(code.Align, unit)}
	data = objfile.Extent{Size: ints.AlignUp(data.Size, granule), Align: max(data.Align, granule)}
	b, err := m.find(code, data)
	if err != nil {
		return block{}, err
	}
	if err := m.open(b.chunk, b.code); err != nil {
		m.free(b)
		return block{}, err
	}
	return b, nil
}

func (m *memory) find(code, data objfile.Extent) (block, error) {
	for range m.chunks {
		if b, ok := m.chunks[m.current].take(code, data); ok {
			return b, nil
		}
		m.current = (m.current + 1) % len(m.chunks)
	}
	codeSize := ints.AlignUp(max(code.Size, chunkSize), pageSize())
	size := codeSize + ints.AlignUp(max(data.Size, chunkSize), pageSize())
	mem, err := mapMemory(size)
	if err != nil {
		return block{}, fmt.Errorf("cannot map %d bytes for code: %w", size, err)
	}
	c := &chunk{mem: mem, code: freeList{spans: []span{{0, codeSize}}}, data: freeList{spans: []span{{codeSize, size}}}}
	m.chunks, m.current = append(m.chunks, c), len(m.chunks)
	b, _ := c.take(code, data) // The chunk was made to fit.
	return b, nil
}

func (c *chunk) take(code, data objfile.Extent) (b block, ok bool) {
	if b.code, ok = c.code.take(code); !ok {
		return block{}, false
	}
	if b.data, ok = c.data.take(data); !ok {
		c.code.give(b.code)
		return block{}, false
	}
	b.chunk = c
	c.blocks++
	return b, true
}

// open widens the chunk's window to cover s.
func (m *memory) open(c *chunk, s span) error {
	if s.size() == 0 {
		return nil
	}
	wasOpen := c.window.size() != 0
	if wasOpen {
		s = span{min(s.start, c.window.start), max(s.end, c.window.end)}
	}
	if pages := s.pages(); pages != c.window.pages() && pages.start < c.sealed {
		if err := protect(c.mem[pages.start:pages.end], readWrite); err != nil {
			return fmt.Errorf("cannot make code memory writable: %w", err)
		}
	}
	if c.window = s; !wasOpen {
		m.unpublished = append(m.unpublished, c)
	}
	return nil
}

// publish makes all code executable.
func (m *memory) publish() error {
	for n := len(m.unpublished); n > 0; n-- {
		c := m.unpublished[n-1]
		if err := syncCode(c.mem[c.window.start:c.window.end]); err != nil {
			return err
		}
		pages := c.window.pages()
		if err := protect(c.mem[pages.start:pages.end], readExecute); err != nil {
			return fmt.Errorf("the system refuses to make memory executable: %w", err)
		}
		c.sealed, c.window = max(c.sealed, pages.end), span{}
		m.unpublished = m.unpublished[:n-1]
	}
	return nil
}

// free takes back a block that nothing can reach. An empty chunk goes back to the
// system, unless it is an ordinary one that the next load would map again.
func (m *memory) free(b block) {
	c := b.chunk
	c.code.give(b.code)
	c.data.give(b.data)
	c.blocks--
	// A chunk that cannot be unmapped is still fit for use, and close will try again.
	if c.blocks > 0 || c == m.chunks[m.current] && len(c.mem) == 2*chunkSize || unmapMemory(c.mem) != nil {
		clear(c.memory(b.data).Bytes) // Free data is zero, so that a load need not touch its own.
		return
	}
	isThis := func(other *chunk) bool { return other == c }
	m.chunks = slices.DeleteFunc(m.chunks, isThis)
	m.unpublished = slices.DeleteFunc(m.unpublished, isThis)
	m.current = max(len(m.chunks)-1, 0)
}

// freeList allocates by next fit: consecutive loads are neighbours, and small holes
// are passed once for each lap of the list, not once for each load.
type freeList struct {
	spans []span // In order; none is empty, and no two touch.
	rover uint64 // Where the last allocation began.
}

// after returns the index of the first span that ends beyond an offset.
func (l *freeList) after(offset uint64) int {
	return sort.Search(len(l.spans), func(i int) bool { return l.spans[i].end > offset })
}

func (l *freeList) take(want objfile.Extent) (span, bool) {
	if want.Size == 0 {
		return span{}, true
	}
	first := l.after(l.rover)
	for n := range l.spans {
		i := (first + n) % len(l.spans)
		hole := l.spans[i]
		start := ints.AlignUp(hole.start, want.Align)
		taken := span{start, start + want.Size}
		if taken.end > hole.end {
			continue
		}
		rest := slices.DeleteFunc([]span{{hole.start, taken.start}, {taken.end, hole.end}}, func(s span) bool { return s.size() == 0 })
		l.spans, l.rover = slices.Replace(l.spans, i, i+1, rest...), start
		return taken, true
	}
	return span{}, false
}

func (l *freeList) give(s span) {
	if s.size() == 0 {
		return
	}
	from := l.after(s.start)
	to := from
	if from > 0 && l.spans[from-1].end == s.start {
		from--
		s.start = l.spans[from].start
	}
	if to < len(l.spans) && l.spans[to].start == s.end {
		s.end = l.spans[to].end
		to++
	}
	l.spans = slices.Replace(l.spans, from, to, s)
}
