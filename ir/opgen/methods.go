package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

// knownMethods has the types of the methods that make an op implement one of the commonest interfaces.
var knownMethods = map[string]string{
	"Verify": "func() error", "VerifyRegions": "func() error", "Fold": "func() Folded", "Patterns": "func() []Pattern", "Interpret": "func(*Frame)",
}

// checkMethods finds those that were meant to implement an interface, and would silently not.
func checkMethods(names []string) (err error) {
	positions, qualifiers := token.NewFileSet(), regexp.MustCompile(`\w+\.|\b\w+ +\*`)
	for _, name := range names {
		file, parseErr := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if parseErr != nil {
			return parseErr
		}
		for _, declaration := range file.Decls {
			method, ok := declaration.(*ast.FuncDecl)
			if !ok || method.Recv == nil || knownMethods[method.Name.Name] == "" {
				continue
			}
			receiver, want := types.ExprString(method.Recv.List[0].Type), knownMethods[method.Name.Name]
			got := qualifiers.ReplaceAllString(strings.Replace(types.ExprString(method.Type), "(err error)", "error", 1), "")
			if strings.HasSuffix(receiver, "Op") && (receiver[0] == '*' || strings.ReplaceAll(got, "*", "") != strings.ReplaceAll(want, "*", "")) {
				err = errors.Join(err, fmt.Errorf("%s: %s would never be called: it needs a receiver that is not a pointer, and the type %s",
					positions.Position(method.Pos()), method.Name.Name, want))
			}
		}
	}
	return err
}
