package main

import (
	"fmt"
	"go/ast"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
)

const modelsTemplate = header + `package {{.Name}}

{{if .Models}}import "{{$internal}}/framework/object"{{end}}
{{range .Models}}
// Fields implements object.Model.
func (m *{{.Name}}) Fields() object.Fields {
	return object.Fields{
	{{- range .Fields}}
		"{{.Attribute}}": object.At(&m.{{.Name}}),
	{{- end}}
	}
}
{{end}}`

var attributeTag = regexp.MustCompile(`tfsdk:"([a-z0-9_]+)"`)

type model struct {
	Name   string
	Fields []field
}

type field struct {
	Attribute, Name string
}

// resourceModels returns the M of each framework.Resource[C, M, O] in a package.
func resourceModels(files []*ast.File) ([]model, error) {
	used := map[string]bool{}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if generic, ok := node.(*ast.IndexListExpr); ok && qualifiedName(generic.X) == [2]string{"framework", "Resource"} {
				used[qualifiedName(generic.Indices[1])[1]] = true
			}
		}
	}
	var models []model
	for _, name := range slices.Sorted(maps.Keys(used)) {
		fields, err := fieldsOf(files, name)
		if err != nil {
			return nil, err
		}
		models = append(models, model{Name: name, Fields: fields})
	}
	return models, nil
}

// fieldsOf follows embedded structs, which are in the same package or in one of the frame's.
func fieldsOf(files []*ast.File, name string) ([]field, error) {
	definition := findStruct(files, name)
	if definition == nil {
		return nil, fmt.Errorf("the model %q is not a struct of its package", name)
	}
	var fields []field
	for _, declared := range definition.Fields.List {
		if declared.Tag != nil {
			if tag := attributeTag.FindStringSubmatch(declared.Tag.Value); tag != nil {
				fields = append(fields, field{Attribute: tag[1], Name: declared.Names[0].Name})
			}
			continue
		}
		if len(declared.Names) > 0 {
			continue
		}
		embedded, err := embeddedFields(files, qualifiedName(declared.Type))
		if err != nil {
			return nil, err
		}
		fields = append(fields, embedded...)
	}
	return fields, nil
}

func embeddedFields(files []*ast.File, name [2]string) (_ []field, err error) {
	if name[0] != "" {
		if files, err = parsePackage(filepath.Join("internal/framework", name[0])); err != nil {
			return nil, err
		}
	}
	return fieldsOf(files, name[1])
}

func findStruct(files []*ast.File, name string) *ast.StructType {
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.Name == name {
				definition, _ := spec.Type.(*ast.StructType)
				return definition
			}
		}
	}
	return nil
}

// qualifiedName returns a type's package, if it names one, and its name.
func qualifiedName(expression ast.Expr) [2]string {
	switch named := expression.(type) {
	case *ast.Ident:
		return [2]string{"", named.Name}
	case *ast.SelectorExpr:
		return [2]string{qualifiedName(named.X)[1], named.Sel.Name}
	}
	return [2]string{}
}
