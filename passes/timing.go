package passes

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// Timing adds up the time spent on each named part of a compilation, over all
// goroutines. The zero Timing is ready to use.
type Timing struct {
	mu    sync.Mutex
	names []string // In order of first appearance.
	spent map[string]time.Duration
}

// Start begins to count time under a name, until stop is called. On a nil Timing it does nothing.
func (t *Timing) Start(name string) (stop func()) {
	if t == nil {
		return func() {}
	}
	start := time.Now()
	return func() { t.add(name, time.Since(start)) }
}

func (t *Timing) add(name string, spent time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.spent == nil {
		t.spent = map[string]time.Duration{}
	}
	if _, known := t.spent[name]; !known {
		t.names = append(t.names, name)
	}
	t.spent[name] += spent
}

// String returns a table with a line for each name, and the total.
func (t *Timing) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var total time.Duration
	for _, spent := range t.spent {
		total += spent
	}
	var table strings.Builder
	row := func(name string, spent time.Duration) {
		fmt.Fprintf(&table, "%10.3f ms %5.1f%%  %s\n", spent.Seconds()*1e3, 100*float64(spent)/float64(max(total, 1)), name)
	}
	for _, name := range t.names {
		row(name, t.spent[name])
	}
	row("total, over all cores", total)
	return table.String()
}
