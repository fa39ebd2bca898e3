package payload

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// CheckAdoption tells of overwriting a key's present value, which a plan that shows a create does not.
// It refuses where the configuration has no value, and so has not asked for that.
func (m Model) CheckAdoption(ctx context.Context, service names.Service, key, present string) error {
	switch {
	case present == "" || !convert.Known(m.Value, m.ValueBase64) || present == m.Expand():
		return nil
	case m.Value.IsNull() && m.ValueBase64.IsNull():
		return client.Errorf(nil, "it has a value and none is configured, so adopting it would empty it").
			WithRemedy(`Configure the value that it is to have. To empty it, set value = "".`)
	}
	report.Warn(ctx, service.Display+" Value Will Be Overwritten",
		"The key %q has another value, which adopting it replaces.", key)
	return nil
}
