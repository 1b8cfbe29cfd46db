// Package fuzz holds the fuzz targets for the two languages that ksc reads. It has only tests.
//
// Any text gets a located error or is accepted. What is accepted prints, reads back as
// the same text, and compiles for every target or is refused with the op's name.
package fuzz
