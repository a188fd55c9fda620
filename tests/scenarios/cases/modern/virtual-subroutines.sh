# Virtual threads yield inside subroutines (jsr and ret), cold and hot, while the heap moves.
# @jdk 21 25
ecj -nowarn -1.3 -d old "$FILES/Finally.java" || exit 2
compile -d . "$FILES/Subroutines.java"
javap -c old/Finally.class | grep -c jsr
vm -Xmx48m Subroutines
