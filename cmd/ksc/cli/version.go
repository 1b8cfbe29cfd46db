package cli

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/ksc/ksc"
)

const versionHelp = `ksc version prints the version of ksc, the Go that built it, this machine and the targets.

Usage:
  ksc version
`

// version is "ksc version".
func version(args []string, _ *inputs, _ []ksc.Extension) error {
	words, err := parseInterspersed(newFlagSet(), args)
	switch {
	case err != nil:
		return usageError{err}
	case len(words) > 0:
		return usageError{errors.New("version takes no arguments")}
	}
	_, err = fmt.Print(versionText())
	return err
}

func versionText() string {
	host := runtime.GOOS + "/" + runtime.GOARCH
	if cpu := ksc.HostCPU(); cpu != ksc.Native {
		host += ", " + cpu.String()
	}
	var targets []string
	for _, target := range ksc.Targets() {
		targets = append(targets, target.String())
	}
	return fmt.Sprintf("ksc %s\nbuilt with: %s\nhost:       %s\ntargets:    %s\n", moduleVersion(), runtime.Version(), host, strings.Join(targets, " "))
}

// moduleVersion returns ksc's version, also inside another module's command. Go makes
// the version of a build in a checkout from the time and hash of its commit.
func moduleVersion() (version string) {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == reflect.TypeFor[ksc.Options]().PkgPath() {
				version = cmp.Or(module.Replace, module).Version
			}
		}
	}
	return cmp.Or(version, "(devel)")
}
