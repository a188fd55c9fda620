# A redefinition that changes a class's shape, or is malformed, throws what is specified and changes nothing.
. "${FILES%/*}/support/agent.sh"
compile_with_hook "$FILES"/*.java
# Each variant is compiled under a name of Shape's length, which Refused turns back into Shape.
variants=(
  'added-field s/int size;/int size, more;/'
  'retyped-field s/int size;/long size;/'
  'added-method s/void spare() {}/& public void more() {}/'
  'removed-method s/void spare() {}//'
  'method-modifiers s/void spare/static &/'
  'class-modifiers s/public class/public final class/'
  'superclass s/class Shape/& extends Thread/'
  'interface s/class Shape/& implements Cloneable/'
  'only-a-body s/^//'
)
mkdir variants
for i in "${!variants[@]}"; do
  sed "${variants[i]#* }; s/Shape/Shap$i/; s/4660/1/" "$FILES/Shape.java" >"variants/Shap$i.java"
done
sed 's/Other/Othe0/; s/return 1/return 2/' "$FILES/Other.java" >variants/Othe0.java
compile -d variants variants/*.java
vm -javaagent:hook.jar -cp classes Refused "${variants[@]%% *}" || exit 1

echo "-- an agent whose manifest asks for nothing"
agent_jar plain.jar hook 'Premain-Class: Hook'
vm -javaagent:plain.jar -cp classes Refused
