package asm

import "strings"

// Listing is a symbol as text for people to read.
type Listing []ListedLine

// ListedLine is a label, an instruction or some data.
type ListedLine struct {
	Offset  uint32
	Text    string
	IsLabel bool
}

func (l Listing) String() string {
	var text strings.Builder
	for _, line := range l {
		if !line.IsLabel {
			text.WriteString("    ")
		}
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}
