package rabbitmq

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Parameter is a definition that a plugin keeps in a vhost.
type Parameter[D any] struct {
	Vhost, Name string
	Definition  D
	// others are the keys that D has no field for. Writing back a parameter that was found keeps them.
	others Table
}

// OtherKeys names the stored keys that the definition has no field for.
func (p Parameter[D]) OtherKeys() []string { return slices.Sorted(maps.Keys(p.others)) }

// UnmarshalJSON splits the stored value into the definition and the other keys.
func (p *Parameter[D]) UnmarshalJSON(data []byte) error {
	var stored struct {
		Vhost string `json:"vhost"`
		Name  string `json:"name"`
		Value Table  `json:"value"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	p.Vhost, p.Name, p.others = stored.Vhost, stored.Name, stored.Value
	if _, isShovel := any(p.Definition).(ShovelDefinition); isShovel {
		renameOldShovelKeys(stored.Value)
	}
	if err := recode(stored.Value, &p.Definition); err != nil {
		return err
	}
	var known Table
	err := recode(p.Definition, &known)
	maps.DeleteFunc(p.others, func(key string, _ json.RawMessage) bool { return known[key] != nil })
	return err
}

// MarshalJSON joins the definition and the other keys.
func (p Parameter[D]) MarshalJSON() ([]byte, error) {
	value := Table{}
	maps.Copy(value, p.others)
	if err := recode(p.Definition, &value); err != nil {
		return nil, err
	}
	return json.Marshal(map[string]Table{"value": value})
}

func recode[From, To any](from From, to *To) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

func (p Parameter[D]) write(component string) request {
	return put(p, "parameters", component, p.Vhost, p.Name)
}

// doConcealing keeps the URIs out of its errors, as the server quotes those that it rejects.
func (c *Client) doConcealing(ctx context.Context, r request, uris URIs) error {
	return client.Conceal(c.do(ctx, r), uris...)
}
