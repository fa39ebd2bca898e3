// Package script finds drift for resources of the kind framework.Script, whose only evidence is the user's own query.
package script

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// Notes is the private state of a script resource.
type Notes struct {
	// Writer is the login that wrote last.
	Writer string `json:"writer"`
	// Baseline is a digest of what the query returned then. While it is empty, the next answer is taken for it.
	Baseline string `json:"baseline"`
}

// baselineFailed says that the query gave no answer after the write.
const baselineFailed = "failed"

// Answer is what one run of the query gave.
type Answer[R any] struct {
	// Heading names the type in a warning's summary.
	Heading string
	Login   string
	Rows    []R
	Failure error
	// NamesMissing says that Failure names an object that is gone.
	NamesMissing bool
}

// Reading is an answer that has been compared with the baseline.
type Reading[R any] struct {
	rows    []R
	drifted bool
	// hidden is set where this login's answer proves nothing.
	hidden bool
}

// Compare says whether the answer is the one that followed the last write.
func (a Answer[R]) Compare(ctx context.Context, notes *private.Notes[Notes]) (Reading[R], error) {
	drifted, err := a.differs(ctx, notes)
	// A server shows a login with fewer rights fewer rows, and says nothing.
	if writer := notes.Get().Writer; writer != a.Login && (drifted || errors.Is(err, client.ErrPermission)) {
		report.Warn(ctx, a.Heading+" Not Refreshed",
			"The read query does not give %q the result that it gave %q, who may see more. Plan with that login to find out "+
				"whether it has changed.",
			a.Login, writer)
		return Reading[R]{hidden: true}, nil
	}
	return Reading[R]{rows: a.Rows, drifted: drifted}, err
}

// differs counts a failure as a changed result if the query never worked or names what
// is gone: an error would fail every plan, the one that mends it too.
func (a Answer[R]) differs(ctx context.Context, notes *private.Notes[Notes]) (bool, error) {
	writer, baseline := notes.Get().Writer, notes.Get().Baseline
	switch {
	case a.Failure == nil:
	case client.IsTransient(a.Failure) || errors.Is(a.Failure, client.ErrNotFound):
		return false, a.Failure
	case baseline == "":
		notes.Set(Notes{Writer: writer, Baseline: baselineFailed})
		return false, a.Failure
	case baseline == baselineFailed || a.NamesMissing:
		report.Warn(ctx, a.Heading+" Read Failed", "The read query failed, which counts as a changed result: %v.", a.Failure)
		return true, nil
	default:
		return false, a.Failure
	}

	encoded, err := json.Marshal(a.Rows)
	digest := fmt.Sprintf("%x", sha256.Sum256(encoded))
	if baseline == "" {
		notes.Set(Notes{Writer: writer, Baseline: digest})
	}
	return baseline != "" && baseline != digest, err
}

// Flatten sets a model's in_sync and result, given its query.
func (r Reading[R]) Flatten(ctx context.Context, query types.String, inSync *types.Bool, result *types.List) error {
	if r.hidden {
		return nil
	}
	*inSync = types.BoolValue(!r.drifted)
	if query.IsNull() {
		*result = types.ListNull(result.ElementType(ctx))
		return nil
	}
	return convert.SetComputedObjects(ctx, result, r.rows)
}
