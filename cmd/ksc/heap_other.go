//go:build !linux

package main

// preferHugePages does nothing, because only Linux takes such advice.
func preferHugePages(int) {}
