// Command faults shows that the tests' random programs can fail. It builds ksc with one deliberate
// fault at a time, requires them to catch it, and says whether that took the long run. Run it at the
// top of the checkout, which it does not change. An argument selects the faults whose names contain it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc/internal/difftest"
)

func main() {
	chosen := slices.DeleteFunc(faults, func(f fault) bool { return !strings.Contains(f.name, strings.Join(os.Args[1:], " ")) })
	if len(chosen) == 0 {
		log.Fatal("no fault has such a name")
	}
	if failure, err := firstFailure(nil); err != nil || failure != nil {
		log.Fatal("the run does not pass without a fault: ", err, failure)
	}
	status := 0
	for _, f := range chosen {
		switch failure, err := firstFailure(&f); {
		case err != nil:
			fmt.Printf("FAILED  %s: %v\n", f.name, err)
		case failure == nil:
			fmt.Printf("ESCAPED %s\n", f.name)
		default:
			first, _, _ := strings.Cut(failure.String(), "\n")
			run := "quick"
			if failure.Seeds[0] >= difftest.QuickPrograms {
				run = "long"
			}
			fmt.Printf("caught  %s, in the %s run: %.160s\n", f.name, run, first)
			continue
		}
		status = 1
	}
	os.Exit(status)
}

// firstFailure returns the first failure of ksc with a fault, if one is given.
func firstFailure(f *fault) (failure *difftest.Failure, err error) {
	dir, err := os.MkdirTemp("", "fault")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var flags []string
	if f != nil {
		overlay, err := f.writeOverlay(dir)
		if err != nil {
			return nil, err
		}
		flags = []string{"-overlay", overlay}
	}
	compiler, err := difftest.Build(dir, flags...)
	if err != nil {
		return nil, err
	}
	options := difftest.Options{KSC: compiler, Engines: slices.Concat(difftest.Native(), difftest.Emulated()), Programs: difftest.QuickPrograms, MaxFailures: 1}
	result, err := difftest.Run(context.Background(), options)
	if err == nil && len(result.Failures) == 0 {
		options.First, options.Programs = difftest.QuickPrograms, difftest.LongPrograms-difftest.QuickPrograms
		result, err = difftest.Run(context.Background(), options)
	}
	if len(result.Failures) > 0 {
		failure = &result.Failures[0]
	}
	return failure, err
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
