// Command changelog checks the entries in .changelog and cuts releases from them.
// Run it in the root of the repository.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/datatier/terraform-provider-datatier/internal/generate/release"
)

const usage = `usage: changelog <command>

  check              validate every entry
  pending            print the next version and its notes
  release [version]  write CHANGELOG.md, commit and tag
  notes <version>    print the notes of a released version`

func main() {
	if err := run(".", os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(root string, arguments []string, out io.Writer) error {
	var command, version string
	if len(arguments) == 1 || len(arguments) == 2 {
		command = arguments[0]
	}
	if len(arguments) == 2 {
		var err error
		if version, err = release.ParseVersion(arguments[1]); err != nil {
			return err
		}
	}

	var (
		report string
		err    error
	)
	switch {
	case command == "check" && version == "":
		_, err = release.ReadNotes(root)
	case command == "pending" && version == "":
		report, err = describePending(root)
	case command == "release":
		report, err = cut(root, version)
	case command == "notes" && version != "":
		report, err = releasedNotes(root, version)
	default:
		err = errors.New(usage)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, report)
	return err
}
