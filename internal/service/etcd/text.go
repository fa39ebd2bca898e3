package etcd

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// printable is for a key's name, which has no base64 form.
func printable(name string) string {
	if convert.IsText(name) {
		return name
	}
	return strconv.QuoteToASCII(name)
}

// canGenerate leaves out of a listing a key that Terraform cannot name.
func canGenerate(ctx context.Context, name string) bool {
	if !convert.IsText(name) {
		report.LeaveOut(ctx, "the key %+q: its name is not text that Terraform can hold", name)
	}
	return convert.IsText(name)
}

// canGenerateAccount leaves out of a listing a user or a role that Terraform cannot write down.
func canGenerateAccount(ctx context.Context, kind, name string, parts ...string) bool {
	if slices.ContainsFunc(append(parts, name), func(part string) bool { return !convert.IsText(part) }) {
		report.LeaveOut(ctx, "the %s %+q: it has a name or a key that is not text that Terraform can hold", kind, name)
		return false
	}
	return true
}

// quoteSome writes the first few names for a message.
func quoteSome(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%q", names)
}

// hexID writes the ID of a cluster, a member or a lease as etcdctl does.
func hexID[N int64 | uint64](id N) types.String {
	return types.StringValue(fmt.Sprintf("%x", id))
}
