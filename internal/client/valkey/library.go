package valkey

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var libraryHeader = regexp.MustCompile(`^#![^\n]*\s(?i:name)=["']?(\w+)["']?(\s|$)`)

// Library is a function library, as most primaries have it. Replicas get theirs from their primary.
type Library struct {
	Name, Code string
	// Functions are the sorted names of those that the code registers.
	Functions []string
	// OutOfSync names the primaries that lack the library or have other code.
	OutOfSync []string
}

// LibraryName returns the name that a library's code gives itself.
func LibraryName(code string) (string, error) {
	firstLine, _, _ := strings.Cut(code, "\n")
	header := libraryHeader.FindStringSubmatch(firstLine)
	if header == nil {
		return "", errors.New(`must start with a line such as "#!lua name=billing", with nothing before it`)
	}
	return header[1], nil
}

// FindLibrary reads a library from every primary. It is absent only if none has it.
func (c *Client) FindLibrary(ctx context.Context, name string) (Library, error) {
	// The server's filter ignores case, though names do not.
	exact := client.Filter(c.libraries(ctx, "LIBRARYNAME", name),
		func(library Library) bool { return library.Name == name })
	return client.First(exact, `function library "`+name+`"`)
}

// ListLibraries reads all libraries from every primary.
func (c *Client) ListLibraries(ctx context.Context) client.Listing[Library] {
	return c.libraries(ctx)
}

// LoadLibrary creates or replaces a library on every primary. Code that fails to load leaves the old in place.
func (c *Client) LoadLibrary(ctx context.Context, code string) error {
	return c.onPrimaries(ctx, "FUNCTION", "LOAD", "REPLACE", code)
}

// DeleteLibrary removes a library from every primary that has it.
func (c *Client) DeleteLibrary(ctx context.Context, name string) error {
	return c.onPrimaries(ctx, "FUNCTION", "DELETE", name)
}

func (c *Client) onPrimaries(ctx context.Context, words ...string) error {
	primaries, err := c.ListPrimaries(ctx)
	if err != nil {
		return err
	}
	_, err = onEach(primaries, func(node Node) (*reply, error) {
		answer, err := c.do(ctx, node.endpoint(), words...)
		return answer, client.IgnoreNotFound(err)
	})
	return err
}

func (c *Client) libraries(ctx context.Context, filter ...string) client.Listing[Library] {
	return client.Fetch(func() ([]Library, error) {
		primaries, err := c.ListPrimaries(ctx)
		if err != nil {
			return nil, err
		}
		all, err := listCopies(primaries, func(node Node) (map[string]*Library, error) {
			answer, err := c.do(ctx, node.endpoint(), append(command{"FUNCTION", "LIST", "WITHCODE"}, filter...)...)
			if err != nil {
				return nil, err
			}
			return parseLibraries(answer)
		})
		libraries := make([]Library, len(all))
		for i, found := range all {
			winner, outOfSync := found.prevailing(func(library *Library) string { return library.Code })
			libraries[i] = *winner
			libraries[i].OutOfSync = outOfSync
		}
		return libraries, err
	})
}

func parseLibraries(answer *reply) (map[string]*Library, error) {
	entries, err := answer.ToArray()
	if err != nil {
		return nil, err
	}
	libraries := make(map[string]*Library, len(entries))
	for _, entry := range entries {
		fields, err := entry.AsMap()
		if err != nil {
			return nil, err
		}
		texts, err := entry.AsStrMap()
		if err != nil {
			return nil, err
		}
		library := &Library{Name: texts["library_name"], Code: texts["library_code"]}
		functions, err := elementsOf(fields["functions"])
		if err != nil {
			return nil, err
		}
		for _, function := range functions {
			details, err := function.AsStrMap()
			if err != nil {
				return nil, err
			}
			library.Functions = append(library.Functions, details["name"])
		}
		slices.Sort(library.Functions)
		libraries[library.Name] = library
	}
	return libraries, nil
}
