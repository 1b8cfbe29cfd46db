package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// history is the lines typed in this REPL and in earlier ones. Each is added to a file
// at once, so it survives a crash, and several REPLs can share the file. It is a
// convenience: if there is no place for the file, it lasts only as long as the process.
type history struct {
	lines []string
	path  string
}

func openHistory() *history {
	cache, err := os.UserCacheDir()
	if err != nil || os.MkdirAll(filepath.Join(cache, "ksc"), 0o700) != nil {
		return new(history)
	}
	h := &history{path: filepath.Join(cache, "ksc", "history")}
	if text, err := os.ReadFile(h.path); err == nil {
		h.lines = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
	return h
}

func (h *history) Len() int { return len(h.lines) }

func (h *history) At(age int) string { return h.lines[len(h.lines)-1-age] }

func (h *history) Add(line string) {
	if strings.TrimSpace(line) == "" || h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		defer file.Close()
		fmt.Fprintln(file, line)
	}
}
