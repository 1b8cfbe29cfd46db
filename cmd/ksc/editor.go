package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
)

// errAbandoned is Ctrl-C at the prompt.
var errAbandoned = errors.New("the item was abandoned")

// plainLines reads lines with no prompt and no editing.
func plainLines(r io.Reader) func(continues bool) (string, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	return func(bool) (string, error) {
		line, err := buffered.ReadString('\n')
		switch {
		case line != "":
			return line, nil
		case errors.Is(err, io.EOF):
			return "", err
		}
		return "", fatalError{err}
	}
}

// editor reads lines from a terminal, with editing, completion and a history that lasts.
type editor struct {
	lines       *liner.State
	cooked, raw liner.ModeApplier
	historyPath string // Empty if the user has no folder for it.
}

func newEditor(complete func(line string) (head string, words []string)) *editor {
	e := new(editor)
	e.cooked, _ = liner.TerminalMode() // The caller has checked that this is a terminal.
	e.lines = liner.NewLiner()
	e.raw, _ = liner.TerminalMode()
	e.lines.SetCtrlCAborts(true)
	e.lines.SetMultiLineMode(true)
	e.lines.SetTabCompletionStyle(liner.TabPrints)
	e.lines.SetWordCompleter(func(line string, cursor int) (head string, words []string, tail string) {
		runes := []rune(line)
		head, words = complete(string(runes[:cursor]))
		return head, words, string(runes[cursor:])
	})
	if cache, err := os.UserCacheDir(); err == nil {
		e.historyPath = filepath.Join(cache, "ksc", "history")
	}
	if history, err := os.ReadFile(e.historyPath); err == nil {
		for line := range strings.Lines(string(history)) {
			e.lines.AppendHistory(strings.TrimSuffix(line, "\n"))
		}
	}
	return e
}

// readLine holds the terminal only while it reads, so that a program that ends the
// process, or is killed, leaves it as it was.
func (e *editor) readLine(continues bool) (string, error) {
	prompt := "ready> "
	if continues {
		prompt = "  ...> "
	}
	if err := e.raw.ApplyMode(); err != nil {
		return "", fatalError{err}
	}
	line, err := e.lines.Prompt(prompt)
	switch err = errors.Join(err, e.cooked.ApplyMode()); {
	case errors.Is(err, liner.ErrPromptAborted):
		return "", errAbandoned
	case errors.Is(err, io.EOF):
		os.Stdout.WriteString("\n")
		return "", io.EOF
	case err != nil:
		return "", fatalError{err}
	}
	if strings.TrimSpace(line) != "" {
		e.lines.AppendHistory(line)
	}
	return line, nil
}

func (e *editor) close() {
	e.lines.Close()
	if e.historyPath == "" || os.MkdirAll(filepath.Dir(e.historyPath), 0o700) != nil {
		return
	}
	err := writeWhole(e.historyPath, 0o600, func(w io.Writer) error {
		_, err := e.lines.WriteHistory(w)
		return err
	})
	if err != nil {
		report(err)
	}
}
