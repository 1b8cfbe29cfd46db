// Command faults shows that the quick run of random programs can fail. It builds ksc with
// one deliberate fault at a time, and requires the run to catch each. Run it at the top of
// the checkout, which it does not change. An argument selects the faults whose names contain it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc/internal/difftest"
)

func main() {
	status := 0
	for _, f := range faults {
		if !strings.Contains(f.name, strings.Join(os.Args[1:], " ")) {
			continue
		}
		if failure, err := f.catch(); err != nil {
			fmt.Printf("FAILED  %s: %v\n", f.name, err)
			status = 1
		} else {
			fmt.Printf("caught  %s: seed %d on %s\n", f.name, failure.Seeds[0], failure.Engine.Name)
		}
	}
	os.Exit(status)
}

func (f fault) catch() (failure difftest.Failure, err error) {
	dir, err := os.MkdirTemp("", "fault")
	if err != nil {
		return failure, err
	}
	defer os.RemoveAll(dir)
	overlay, err := f.writeOverlay(dir)
	if err != nil {
		return failure, err
	}
	compiler, err := difftest.Build(dir, "-overlay", overlay)
	if err != nil {
		return failure, err
	}
	result, err := difftest.Run(context.Background(), difftest.Options{
		KSC: compiler, Engines: slices.Concat(difftest.Native(), difftest.Emulated()), Programs: difftest.QuickPrograms, MaxFailures: 1,
	})
	if err != nil {
		return failure, err
	}
	if len(result.Failures) == 0 {
		return failure, errors.New("it was not caught")
	}
	return result.Failures[0], nil
}

// writeOverlay writes the faulty file, and returns the path of one that tells go build to use it.
func (f fault) writeOverlay(dir string) (string, error) {
	text, err := os.ReadFile(f.file)
	if err != nil {
		return "", err
	}
	if strings.Count(string(text), f.right) != 1 {
		return "", fmt.Errorf("%s does not have %q just once; bring the table up to date", f.file, f.right)
	}
	faulty, overlay := filepath.Join(dir, "faulty.go"), filepath.Join(dir, "overlay.json")
	description, err := json.Marshal(map[string]map[string]string{"Replace": {f.file: faulty}})
	return overlay, errors.Join(err,
		os.WriteFile(faulty, []byte(strings.Replace(string(text), f.right, f.wrong, 1)), 0o600),
		os.WriteFile(overlay, description, 0o600))
}
