package mongodb

import (
	"context"
	"errors"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// expiryLosses returns the documents that a new expiry reaches now. cause is the attribute to blame.
func expiryLosses(
	ctx context.Context, c *mongodb.Client, collection mongodb.Namespace, cause string, expiry *mongodb.Expiry,
) ([]framework.Loss, error) {
	if expiry == nil {
		return nil, nil
	}
	expired, err := c.CountExpired(ctx, collection, expiry)
	if errors.Is(err, client.ErrPermission) {
		// A login that may not read documents can still see that there are none.
		if held, heldErr := c.CountDocuments(ctx, collection); heldErr == nil && held == 0 {
			return nil, nil
		}
	}
	if err != nil || expired == 0 {
		return nil, err
	}
	return []framework.Loss{{
		Attribute: cause,
		What: fmt.Sprintf("%s of %q whose %q is more than %s ago", documents(expired), collection, expiry.Field,
			expiry.After),
		Remedy: "Choose an expiry that they have not reached, or move them elsewhere first.",
	}}, nil
}

// undecidedLosses is for a limit or an expiry that is not known until apply.
func undecidedLosses(
	ctx context.Context, c *mongodb.Client, collection mongodb.Namespace, cause string,
) ([]framework.Loss, error) {
	held, err := c.CountDocuments(ctx, collection)
	if err != nil || held == 0 {
		return nil, err
	}
	what := fmt.Sprintf("documents of %q, depending on values that are not known yet", collection)
	return []framework.Loss{{Attribute: cause, What: what, Undecided: true}}, nil
}

// capLosses returns what the next insert would delete because a limit is lowered.
func capLosses(old, limits mongodb.Cap, held mongodb.Usage) []framework.Loss {
	exceeded := func(before, after, used int64) bool { return lowers(before, after) && used > after }
	var what string
	switch {
	case exceeded(old.MaxBytes, limits.MaxBytes, held.Bytes):
		what = fmt.Sprintf("at least %d of the %d bytes in its %s at the next insert, to keep to capped.max_bytes",
			held.Bytes-limits.MaxBytes, held.Bytes, documents(held.Documents))
	case exceeded(old.MaxDocuments, limits.MaxDocuments, held.Documents):
		what = fmt.Sprintf("the oldest %d of its %s at the next insert, to keep to capped.max_documents",
			held.Documents-limits.MaxDocuments, documents(held.Documents))
	default:
		return nil
	}
	remedy := fmt.Sprintf("Allow at least %d bytes and %s.", held.Bytes, documents(held.Documents))
	return []framework.Loss{{What: what, Remedy: remedy}}
}

// lowers takes 0 for no limit.
func lowers(before, after int64) bool {
	return after > 0 && (before == 0 || after < before)
}

func documents(count int64) string {
	return report.Count(count, "document", "documents")
}
