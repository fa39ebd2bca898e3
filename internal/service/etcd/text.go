package etcd

import (
	"context"
	"fmt"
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

// canGenerate warns of a key that a list must leave out.
func canGenerate(ctx context.Context, name string) bool {
	if !convert.IsText(name) {
		report.Warn(ctx, "etcd Key Left Out", "The name %s is not text that Terraform can hold.", printable(name))
	}
	return convert.IsText(name)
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
