package main

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"text/template"

	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
)

// The templates keep to the data and functions that go-changelog's changelog-build also offers.
//
//go:embed changelog.tmpl release-note.tmpl
var templates embed.FS

func render(notes []release.Note) (string, error) {
	parsed, err := template.New("changelog.tmpl").Funcs(template.FuncMap{
		"combineTypes": slices.Concat[[]release.Note],
		"sort":         sorted,
	}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return "", err
	}
	byType := map[string][]release.Note{}
	for _, note := range sorted(notes) {
		byType[note.Type] = append(byType[note.Type], note)
	}
	var text strings.Builder
	err = parsed.Execute(&text, struct{ NotesByType map[string][]release.Note }{byType})
	return strings.TrimSpace(text.String()) + "\n", err
}

func sorted(notes []release.Note) []release.Note {
	return slices.SortedFunc(slices.Values(notes), func(a, b release.Note) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Body, b.Body), cmp.Compare(a.Issue, b.Issue))
	})
}
