//go:build !linux

package main

// populate does nothing, because only Linux takes such advice.
func populate(_, _ uintptr) {}
