// Reads {path: source} as JSON and writes {path: [declaration]}, or null where a file does not parse.
package main

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"
)

type fact [3]string // kind, key, value

type declared struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Shape string `json:"shape"`
	Facts []fact `json:"facts"`
}

type outline struct {
	positions *token.FileSet
	found     []declared
}

var errorName = regexp.MustCompile(`(^|\.)([Ee]rr[A-Z]\w*|EOF)$`)

func main() {
	var sources map[string]string
	if err := json.NewDecoder(os.Stdin).Decode(&sources); err != nil {
		log.Fatal(err)
	}
	results := map[string][]declared{}
	for path, source := range sources {
		results[path] = inFile(source)
	}
	if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
		log.Fatal(err)
	}
}

func inFile(source string) []declared {
	o := outline{token.NewFileSet(), []declared{}}
	file, err := parser.ParseFile(o.positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for _, node := range file.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv != nil && len(node.Recv.List) > 0 {
				name = dotted(node.Recv.List[0].Type) + "." + name
			}
			o.add(name, "function", node, "", functionFacts(node))
		case *ast.GenDecl:
			o.addSpecs(node)
		}
	}
	return o.found
}

func (o *outline) addSpecs(group *ast.GenDecl) {
	repeated := ""
	for position, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			o.add(spec.Name.Name, "type", spec, "", embedded(spec.Type))
		case *ast.ValueSpec:
			if len(spec.Values) > 0 || group.Tok == token.VAR {
				repeated = ""
				for _, value := range spec.Values {
					repeated += shape(value)
				}
			}
			implied := group.Tok.String() + repeated
			if strings.Contains(repeated, "(iota") {
				implied += strconv.Itoa(position)
			}
			for at, name := range spec.Names {
				var facts []fact
				if len(spec.Values) == len(spec.Names) && literal(spec.Values[at]) != "" {
					facts = []fact{{"value", "", literal(spec.Values[at])}}
				}
				o.add(name.Name, "value", spec, implied, facts)
			}
		}
	}
}

func (o *outline) add(name, kind string, node ast.Node, implied string, facts []fact) {
	if name != "_" {
		start, end := o.positions.PositionFor(node.Pos(), false), o.positions.PositionFor(node.End(), false)
		hash := fmt.Sprintf("%x", sha1.Sum([]byte(implied+shape(node))))
		o.found = append(o.found, declared{name, kind, start.Line, end.Line, hash, facts})
	}
}

func shape(root ast.Node) string {
	var text strings.Builder
	ast.Inspect(root, func(node ast.Node) bool {
		fmt.Fprintf(&text, "%T(", node)
		switch node := node.(type) {
		case *ast.Ident:
			text.WriteString(node.Name)
		case *ast.BasicLit:
			text.WriteString(literal(node))
		case *ast.BinaryExpr:
			fmt.Fprint(&text, node.Op)
		case *ast.UnaryExpr:
			fmt.Fprint(&text, node.Op)
		case *ast.AssignStmt:
			fmt.Fprint(&text, node.Tok)
		case *ast.IncDecStmt:
			fmt.Fprint(&text, node.Tok)
		case *ast.BranchStmt:
			fmt.Fprint(&text, node.Tok)
		case *ast.RangeStmt:
			fmt.Fprint(&text, node.Tok)
		case *ast.GenDecl:
			fmt.Fprint(&text, node.Tok)
		case *ast.ChanType:
			fmt.Fprint(&text, node.Dir)
		case *ast.CallExpr:
			fmt.Fprint(&text, node.Ellipsis.IsValid())
		case *ast.TypeSpec:
			fmt.Fprint(&text, node.Assign.IsValid())
		case *ast.SliceExpr:
			fmt.Fprint(&text, node.Low == nil, node.High == nil)
		}
		return true
	})
	return text.String()
}

// Go has no default arguments and no exceptions: a field that a literal sets stands in for
// the first, and a returned sentinel error for the second.
func functionFacts(function *ast.FuncDecl) (facts []fact) {
	if function.Body == nil {
		return nil
	}
	ast.Inspect(function.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			if name := dotted(node.Fun); name != "" {
				facts = append(facts, fact{"call", "", name})
			}
		case *ast.KeyValueExpr:
			if key, ok := node.Key.(*ast.Ident); ok && literal(node.Value) != "" {
				facts = append(facts, fact{"default", key.Name, literal(node.Value)})
			}
		case *ast.ReturnStmt:
			for _, result := range node.Results {
				if errorName.MatchString(dotted(result)) {
					facts = append(facts, fact{"raise", "", dotted(result)})
				}
			}
		}
		return true
	})
	return facts
}

func embedded(node ast.Expr) (facts []fact) {
	var members []*ast.Field
	switch node := node.(type) {
	case *ast.StructType:
		members = node.Fields.List
	case *ast.InterfaceType:
		members = node.Methods.List
	}
	for _, member := range members {
		if len(member.Names) == 0 && dotted(member.Type) != "" {
			facts = append(facts, fact{"base", "", dotted(member.Type)})
		}
	}
	return facts
}

// dotted gives a.b.c, or .c where what comes before is no plain name.
func dotted(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		return dotted(node.X) + "." + node.Sel.Name
	case *ast.StarExpr:
		return dotted(node.X)
	case *ast.IndexExpr:
		return dotted(node.X)
	case *ast.IndexListExpr:
		return dotted(node.X)
	}
	return ""
}

// literal gives a number, string, boolean or duration as a claim would write it, or else "".
func literal(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		value := constant.MakeFromLiteral(node.Value, node.Kind, 0)
		if node.Kind == token.CHAR {
			return node.Value
		}
		if node.Kind == token.FLOAT {
			return value.String()
		}
		return value.ExactString()
	case *ast.Ident:
		if node.Name == "true" || node.Name == "false" {
			return node.Name
		}
	case *ast.UnaryExpr:
		if _, ok := node.X.(*ast.BasicLit); ok && node.Op == token.SUB {
			return "-" + literal(node.X)
		}
	case *ast.BinaryExpr:
		count, unit := node.X, node.Y
		if literal(count) == "" {
			count, unit = unit, count
		}
		name, isTime := strings.CutPrefix(dotted(unit), "time.")
		if _, ok := count.(*ast.BasicLit); ok && isTime && node.Op == token.MUL {
			return literal(count) + " " + strings.ToLower(name) + "s"
		}
	}
	return ""
}
