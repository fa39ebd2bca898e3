package rabbitmq

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// The server's defaults for shovels and federation upstreams, which it stores only if they are sent.
const (
	defaultAckMode       = "on-confirm"
	defaultPrefetchCount = 1000
)

// urisSecret is a list of AMQP URIs. The server keeps them in clear, so drift always shows.
func urisSecret[O any](name, description string, stored func(O) rabbitmq.URIs) secret.Secret[O] {
	return secret.Secret[O]{
		Name: name,
		Description: description + " The server picks one of several. `amqp:///<vhost>` is a vhost of the same cluster, " +
			"and needs no password. Percent-encode the user, the password and the vhost. With neither form set, those of an " +
			"imported resource stay as they are.",
		Validators: []validator.String{attribute.Check(rabbitmq.ValidateURI)},
		List:       true,
		Required:   true,
		Stored: func(object O) secret.Stored {
			return secret.Stored{Hash: strings.Join(stored(object), "\n")}
		},
	}
}

// urisToKeep returns the planned URIs if they must be sent, and else the stored ones.
func urisToKeep(prior, plan types.List, stored rabbitmq.URIs) rabbitmq.URIs {
	if plan.IsNull() || plan.Equal(prior) {
		return stored
	}
	return convert.Strings(plan)
}

func ackModeAttribute() schema.StringAttribute {
	return attribute.WithDefault(
		attribute.Keyword("When a message is acknowledged at its source. Only `on-confirm` loses none in a failure.",
			defaultAckMode, "on-publish", "no-ack"),
		defaultAckMode,
	)
}

func prefetchCountAttribute() schema.Int64Attribute {
	return attribute.Int64("The most unacknowledged messages in transit.", defaultPrefetchCount, int64validator.AtLeast(0))
}

// durationAttribute is a duration that the server keeps as a whole number of units.
func durationAttribute(description string, unit time.Duration) schema.StringAttribute {
	return attribute.Duration(description, attribute.Check(func(text string) error {
		if duration, err := length.Parse(text); err == nil && (duration < 0 || duration%unit != 0) {
			return fmt.Errorf("it must be zero or a positive multiple of %s", unit)
		}
		return nil
	}))
}

func expandDuration(value semantic.Duration, unit time.Duration) *int64 {
	if value.IsNull() {
		return nil
	}
	return new(int64(convert.Duration(value) / unit))
}

func flattenDuration(units *int64, unit time.Duration) semantic.Duration {
	if units == nil {
		return semantic.Duration{}
	}
	return convert.DurationValue(time.Duration(*units) * unit)
}

// unlessDefault leaves a default out of a definition. Older servers refuse some keys whatever their value.
func unlessDefault[T comparable](value, fallback T) *T {
	if value == fallback {
		return nil
	}
	return &value
}

func orDefault[T any](stored *T, fallback T) T {
	if stored == nil {
		return fallback
	}
	return *stored
}
