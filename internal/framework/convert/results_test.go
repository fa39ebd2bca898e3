package convert_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

func listing(err error) client.Listing[string] {
	return client.Fetch(func() ([]string, error) { return []string{"ab", "b", "aa"}, err })
}

func TestSetResults_filtersAndSorts(t *testing.T) {
	for prefix, want := range map[types.String]string{
		types.StringNull(): "aa ab b", types.StringValue("a"): "aa ab", types.StringValue("z"): "",
	} {
		names, objects := types.ListNull(types.StringType), types.ListNull(types.StringType)
		err := convert.SetResults(t.Context(), convert.WithPrefix(listing(nil), strings.Clone, prefix), strings.Clone,
			strings.ToUpper, &names, &objects)
		if err != nil || !names.Equal(convert.List(strings.Fields(want))) ||
			!objects.Equal(convert.List(strings.Fields(strings.ToUpper(want)))) {
			t.Errorf("prefix %s gave %s, %s and %v, want %q", prefix, names, objects, err, want)
		}
	}
}

func TestSetFlattened_returnsErrors(t *testing.T) {
	unlisted, unflattened := errors.New("cannot list"), errors.New("cannot flatten")
	flatten := func(context.Context, string, *string) error { return unflattened }
	for want, source := range map[error]client.Listing[string]{unlisted: listing(unlisted), unflattened: listing(nil)} {
		var names, objects types.List
		if err := convert.SetFlattened(t.Context(), source, strings.Clone, flatten, &names, &objects); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
