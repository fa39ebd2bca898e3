package snapshot

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
)

var recorded = Snapshot{
	"resource/a":           {"type", "import=name"},
	"resource/a.name":      {"String", "settable"},
	"resource/a.size":      {"Number", "omittable", "settable", "default=1"},
	"resource/a.rule":      {"block=LIST"},
	"resource/a.rule.text": {"String", "settable"},
}

// changed returns recorded with those facts. A path with none is removed.
func changed(change Snapshot) Snapshot {
	next := maps.Clone(recorded)
	maps.Copy(next, change)
	maps.DeleteFunc(next, func(_ string, facts []string) bool { return facts == nil })
	return next
}

func TestBreaks(t *testing.T) {
	for name, test := range map[string]struct {
		change Snapshot
		want   string
	}{
		"nothing":                {},
		"new optional attribute": {change: Snapshot{"resource/a.new": {"String", "omittable", "settable"}}},
		"new type":               {change: Snapshot{"resource/b": {"type"}, "resource/b.name": {"String", "settable"}}},
		"required to optional":   {change: Snapshot{"resource/a.name": {"String", "omittable", "settable"}}},
		"removed":                {Snapshot{"resource/a.size": nil}, "resource/a.size is gone"},
		"removed block":          {Snapshot{"resource/a.rule": nil, "resource/a.rule.text": nil}, "resource/a.rule is gone"},
		"retyped": {
			Snapshot{"resource/a.name": {"Number", "settable"}}, "resource/a.name is no longer String",
		},
		"now required": {
			Snapshot{"resource/a.size": {"Number", "settable", "default=1"}}, "resource/a.size is no longer omittable",
		},
		"other default": {
			Snapshot{"resource/a.size": {"Number", "omittable", "settable", "default=2"}},
			"resource/a.size is no longer default=1",
		},
		"other import ID": {Snapshot{"resource/a": {"type", "import=size,name"}}, "resource/a is no longer import=name"},
		"now sensitive": {
			Snapshot{"resource/a.name": {"String", "settable", "sensitive"}}, "resource/a.name has become sensitive",
		},
		"new required attribute": {Snapshot{"resource/a.new": {"String", "settable"}}, "resource/a.new is new and required"},
	} {
		var got []string
		for _, change := range recorded.breaks(changed(test.change)) {
			got = append(got, change.path+" "+change.what)
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// repository has the recorded snapshot, and one entry.
func repository(t *testing.T, changelog, noteType, body string) string {
	root := t.TempDir()
	for name, content := range map[string]string{
		Path:                           "",
		release.ChangelogFile:          changelog,
		release.EntriesDir + "/it.txt": "```release-note:" + noteType + "\n" + body + "\n```\n",
	} {
		acctest.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		acctest.Must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	acctest.Must(t, recorded.Write(root))
	return root
}

func TestCheckAcceptsOnlyABreakThatAnEntryNames(t *testing.T) {
	size, nested := Snapshot{"resource/a.size": nil}, Snapshot{"resource/a.rule.text": nil}
	both := Snapshot{"resource/a.size": nil, "resource/a.name": nil}
	importID := Snapshot{"resource/a": {"type", "import=size"}}
	for name, test := range map[string]struct {
		change         Snapshot
		noteType, body string
		accepted       bool
	}{
		"named":               {size, release.Breaking, "resource/a: Remove `size`", true},
		"named with a value":  {size, release.Breaking, "resource/a: Remove `size = 1`", true},
		"one of two subjects": {size, release.Breaking, "resource/b, resource/a: Remove `size`", true},
		"nested":              {nested, release.Breaking, "resource/a: Remove `rule.text`", true},
		"type":                {importID, release.Breaking, "resource/a: Import `a` by its size", true},
		"type not named":      {importID, release.Breaking, "resource/a: Remove `size`", false},
		"other attribute":     {size, release.Breaking, "resource/a: Remove `size_limit`", false},
		"other type":          {size, release.Breaking, "resource/ab: Remove `size`", false},
		"other kind of type":  {size, release.Breaking, "data-source/a: Remove `size`", false},
		"other kind of note":  {size, "bug", "resource/a: Remove `size`", false},
		"one of two breaks":   {both, release.Breaking, "resource/a: `size`", false},
	} {
		t.Run(name, func(t *testing.T) {
			err := changed(test.change).Check(repository(t, "# Changelog\n", test.noteType, test.body))
			if test.accepted {
				acctest.Must(t, err)
			} else {
				acctest.ExpectError(t, err, `entry that starts with "resource/a:"`)
			}
		})
	}
}

func TestCheckIgnoresAReleasedEntry(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	const changelog = "# Changelog\n\n## 1.0.0 (2026-01-02)\n"
	root := repository(t, changelog, release.Breaking, "resource/a: Raise the default of `size`")
	const commit = "-c user.name=Test -c user.email=test@example.com commit -m first"
	for _, command := range []string{"init", "add .", commit, "tag v1.0.0"} {
		_, err := release.Git(root, strings.Fields(command)...)
		acctest.Must(t, err)
	}
	acctest.ExpectError(t, changed(Snapshot{"resource/a.size": nil}).Check(root), "resource/a.size is gone")
}
