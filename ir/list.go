package ir

import (
	"hash/maphash"
	"runtime"
	"slices"
	"sync"
	"weak"
)

// List is an immutable, interned list: two lists are == when their items are. It
// lets a type or attribute hold many items and remain comparable. The zero List is empty.
type List[T comparable] struct{ items *[]T }

// Items returns the items, which the caller must not change.
func (l List[T]) Items() []T {
	if l.items == nil {
		return nil
	}
	return *l.items
}

// Len returns the number of items.
func (l List[T]) Len() int { return len(l.Items()) }

// internedList is a weak.Pointer[[]T] for some T.
type internedList interface{}

// interned holds its lists weakly, as package unique does, so that it is only a cache.
var interned = struct {
	sync.Mutex
	seed   maphash.Seed
	byHash map[uint64][]internedList
}{seed: maphash.MakeSeed(), byHash: map[uint64][]internedList{}}

// ListOf returns the list of the given items.
func ListOf[T comparable](items ...T) List[T] {
	if len(items) == 0 {
		return List[T]{}
	}
	var hash uint64
	for _, item := range items {
		hash = hash*31 + maphash.Comparable(interned.seed, item)
	}
	interned.Lock()
	defer interned.Unlock()
	for _, entry := range interned.byHash[hash] {
		if pointer, ok := entry.(weak.Pointer[[]T]); ok {
			if known := pointer.Value(); known != nil && slices.Equal(*known, items) {
				return List[T]{known}
			}
		}
	}
	owned := slices.Clip(slices.Clone(items))
	entry := internedList(weak.Make(&owned))
	interned.byHash[hash] = append(interned.byHash[hash], entry)
	runtime.AddCleanup(&owned, func(hash uint64) { forgetList(hash, entry) }, hash)
	return List[T]{&owned}
}

func forgetList(hash uint64, entry internedList) {
	interned.Lock()
	defer interned.Unlock()
	rest := slices.DeleteFunc(interned.byHash[hash], func(e internedList) bool { return e == entry })
	if len(rest) == 0 {
		delete(interned.byHash, hash)
	} else {
		interned.byHash[hash] = rest
	}
}
