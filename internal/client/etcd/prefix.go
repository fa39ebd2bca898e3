package etcd

import (
	"context"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Prefix is all that is stored under a prefix.
type Prefix struct {
	Name string
	// Values has the keys without the prefix.
	Values map[string]string
	// Newest is the revision at which the latest of them was created.
	Newest int64
}

func (p *Prefix) add(key Key) {
	p.Values[key.Name[len(p.Name):]] = key.Value
	p.Newest = max(p.Newest, key.CreateRevision)
}

// FindPrefix returns the keys under a prefix, of which there must be one at least.
func (c *Client) FindPrefix(ctx context.Context, name string) (Prefix, error) {
	prefix := Prefix{Name: name, Values: map[string]string{}}
	_, err := c.scan(ctx, name, func(key Key) bool {
		prefix.add(key)
		return true
	})
	if err == nil && len(prefix.Values) == 0 {
		err = client.Errorf(client.ErrNotFound, "there is no key under %q", name)
	}
	return prefix, err
}

// ListDirectories lists the prefixes that start with within and end in a slash. It
// reads no more than maxKeys keys, and leaves out what it has not seen whole by then.
func (c *Client) ListDirectories(ctx context.Context, within string, maxKeys int) client.Listing[Prefix] {
	return client.Stream(func(yield func(Prefix) bool) error {
		// Keys come in order, so a directory is whole once a key outside it arrives.
		var open []Prefix
		closeOutside := func(key string) bool {
			for len(open) > 0 && !strings.HasPrefix(key, open[len(open)-1].Name) {
				if !yield(open[len(open)-1]) {
					return false
				}
				open = open[:len(open)-1]
			}
			return true
		}
		for key, err := range c.ListKeys(ctx, within) {
			if maxKeys--; err != nil || maxKeys < 0 || !closeOutside(key.Name) {
				return err
			}
			depth := 0
			for end := max(len(within), 1); end <= len(key.Name); end++ {
				if key.Name[end-1] != '/' {
					continue
				}
				if depth == len(open) {
					open = append(open, Prefix{Name: key.Name[:end], Values: map[string]string{}})
				}
				open[depth].add(key)
				depth++
			}
		}
		closeOutside("")
		return nil
	})
}
