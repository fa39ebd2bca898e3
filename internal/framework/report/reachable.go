package report

import (
	"context"
	"errors"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Reachable is for one part of a listing, such as one database's. If the login may not read it, or it fails with
// one of the other kinds, that part is left out and the rest goes on. what names it, as in `the keys of bucket "flags"`.
func Reachable[T any](ctx context.Context, what string, part client.Listing[T], kinds ...error) client.Listing[T] {
	return func(yield func(T, error) bool) {
		for object, err := range part {
			if errors.Is(err, client.ErrPermission) || slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
				LeaveOut(ctx, "%s: %v", what, err)
				return
			}
			if !yield(object, err) {
				return
			}
		}
	}
}
