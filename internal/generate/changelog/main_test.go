package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
)

func entry(kind, body string) string { return "```release-note:" + kind + "\n" + body + "\n```\n" }

// scratch is a repository with an empty changelog.
type scratch struct {
	*testing.T
	root string
}

func newScratch(t *testing.T) scratch {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	s := scratch{t, t.TempDir()}
	s.git("init")
	s.git("config", "user.name", "Test")
	s.git("config", "user.email", "test@example.com")
	s.commit(release.ChangelogFile, "# Changelog\n")
	return s
}

func (s scratch) git(arguments ...string) string {
	s.Helper()
	output, err := release.Git(s.root, arguments...)
	if err != nil {
		s.Fatal(err)
	}
	return output
}

func (s scratch) write(name, text string) {
	s.Helper()
	if err := os.MkdirAll(filepath.Join(s.root, release.EntriesDir), 0o755); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(s.root, name), []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s scratch) commit(name, text string) {
	s.Helper()
	s.write(name, text)
	s.git("add", name)
	s.git("commit", "--message", name)
}

func (s scratch) prints(want string, arguments ...string) {
	s.Helper()
	var out strings.Builder
	if err := run(s.root, arguments, &out); err != nil || out.String() != want {
		s.Fatalf("%v printed %q, %v; want %q", arguments, out.String(), err, want)
	}
}

func (s scratch) fails(want string, arguments ...string) {
	s.Helper()
	if err := run(s.root, arguments, new(strings.Builder)); err == nil || !strings.Contains(err.Error(), want) {
		s.Fatalf("%v returned %v; want an error with %q", arguments, err, want)
	}
}

func tagged(tag string) string {
	return "Tagged " + tag + ". To publish it: git push --atomic origin HEAD " + tag + "\n"
}

func TestSuccessiveReleases(t *testing.T) {
	const (
		first = "FEATURES:\n\n* **New Resource:** `datatier_a`\n* **New Resource:** `datatier_b`\n\n" +
			"ENHANCEMENTS:\n\n* provider: Be quick\n"
		second = "BUG FIXES:\n\n* resource/datatier_a: Settle\n"
	)
	s := newScratch(t)
	s.commit(".changelog/1.txt",
		entry("new-resource", "datatier_b")+"\nIgnored.\n"+entry("enhancement", "provider: Be quick"))
	s.commit(".changelog/größe.txt", strings.ReplaceAll(entry("new-resource", "datatier_a"), "\n", "\r\n"))
	s.prints("", "check")
	s.prints("## 0.1.0 (unreleased)\n\n"+first, "pending")
	s.prints(tagged("v0.1.0"), "release")
	s.prints("Nothing is pending.\n", "pending")
	s.fails("no entry has been added", "release")

	s.commit(".changelog/1.txt", entry("feature", "provider: An edit to a released entry"))
	s.commit(".changelog/2.txt", entry("bug", "resource/datatier_a: Settle"))
	s.prints(tagged("v0.1.1"), "release")
	s.prints(first, "notes", "v0.1.0")
	s.prints(second, "notes", "0.1.1")
	s.fails("no release 0.2.0", "notes", "0.2.0")

	got := regexp.MustCompile(`\d{4}-\d\d-\d\d`).ReplaceAllString(s.git("show", "v0.1.1:"+release.ChangelogFile), "date")
	if want := "# Changelog\n\n## 0.1.1 (date)\n\n" + second + "\n## 0.1.0 (date)\n\n" + first; got+"\n" != want {
		t.Errorf("the changelog is\n%s\nwant\n%s", got, want)
	}
	if described := s.git("describe", "--dirty"); described != "v0.1.1" {
		t.Errorf("the checkout is at %s", described)
	}
}

func TestReleaseRefusals(t *testing.T) {
	s := newScratch(t)
	s.write(".changelog/1.txt", entry("feature", "provider: Exist"))
	s.fails(".changelog/1.txt", "release")
	s.commit(".changelog/1.txt", entry("feature", "provider: Exist"))
	s.fails("not a version", "release", "1.0")
	s.git("tag", "v0.1.0")
	s.fails("the tag v0.1.0 exists", "release")
	s.prints(tagged("v1.0.0"), "release", "1.0.0")

	s.commit(".changelog/2.txt", entry("breaking-change", "provider: Change"))
	s.fails("call for 2.0.0", "release", "1.1.0")
	s.git("tag", "--delete", "v1.0.0")
	s.fails("git fetch --tags", "pending")
	s.fails("usage", "notes")
}

func TestCheckNamesEveryFaultyEntry(t *testing.T) {
	faults := map[string]struct{ text, want string }{
		"README.md":    {entry("bug", "x"), "only entries belong here"},
		"prose.txt":    {"Fixed it.", "each note opens with"},
		"untyped.txt":  {"```release-note\nx\n```\n", "each note opens with"},
		"indented.txt": {entry("bug", "x") + " " + entry("bug", "y"), "each note opens with"},
		"unclosed.txt": {"```release-note:bug\nx\n" + entry("bug", "y"), "each note opens with"},
		"type.txt":     {entry("new-data-source", "x"), `"new-data-source" is not one of`},
		"empty.txt":    {entry("bug", " "), "a bug note is empty"},
		"fence.txt":    {entry("bug", "use ```x```"), "a bug note holds ```"},
		"names.txt":    {entry("new-action", "a\nb"), "a new-action note holds one bare name"},
	}
	s := newScratch(t)
	for name, fault := range faults {
		s.write(".changelog/"+name, fault.text)
	}
	for name, fault := range faults {
		s.fails(name+": "+fault.want, "check")
	}
}

func TestNextVersion(t *testing.T) {
	for _, c := range []struct{ last, kind, want string }{
		{"", "bug", "0.1.0"},
		{"0.9.3", "breaking-change", "0.10.0"},
		{"1.9.3", "breaking-change", "2.0.0"},
		{"1.9.3", "new-action", "1.10.0"},
		{"1.9.3", "deprecation", "1.10.0"},
		{"1.9.3", "bug", "1.9.4"},
	} {
		if got, err := nextVersion(c.last, []release.Note{{Type: c.kind}, {Type: "note"}}); got != c.want || err != nil {
			t.Errorf("%s after %q gives %s, %v; want %s", c.kind, c.last, got, err, c.want)
		}
	}
}

func TestTemplatesPrintEveryType(t *testing.T) {
	for kind := range release.Impacts {
		text, err := render([]release.Note{{Type: kind, Body: "the-body"}})
		if err != nil || strings.Count(text, "the-body") != 1 {
			t.Errorf("a %s note renders as %q, %v", kind, text, err)
		}
	}
}
